import pytest

from tests.support.commands import command, refused
from tests.support.releases import unpack_release
from useevents.collection.store.consents import add_agreement, agreements, consent_texts
from useevents.collection.study.folder import Study
from useevents.collection.workflow.consent import consent_in_force, has_consented
from useevents.collection.workflow.workers import ensure_worker
from useevents.frontends.markdown import markdown

TEXT = "Our *words*, café.\n\nWrite to us."


def write(study, text, encoding="utf-8"):
    (study.folder / "consent.txt").write_bytes(text.encode(encoding))


@pytest.fixture
def ann(study):
    write(study, TEXT)
    worker = ensure_worker(study, "ann")
    add_agreement(study, worker.id, consent_in_force(study).version)
    return worker.id


def test_a_change_is_asked_about_until_it_is_undone_or_marked_minor(study, ann):
    assert "nothing to mark" in refused("consent", "minor", study.folder)
    write(study, "Other words.")
    assert not has_consented(study, ann)
    write(study, TEXT)
    assert has_consented(study, ann)
    write(study, TEXT + " Please.")
    assert "+Write to us. Please." in command("consent", "minor", study.folder).stdout
    assert has_consented(study, ann)
    command("consent", "minor", study.folder, "--undo")
    assert not has_consented(study, ann)
    assert "version 1\t" in command("consent", "log", study.folder).stdout
    assert "Other words." in command("consent", "show", study.folder).stdout


def test_a_minor_change_does_not_cover_a_major_one_before_it(study, ann, tmp_path):
    write(study, "We now sell your answers.")
    (tmp_path / "new.txt").write_text("We now sell your answers!")
    command("consent", "minor", study.folder, "--file", tmp_path / "new.txt")
    assert consent_in_force(study).body.endswith("!")
    assert not has_consented(study, ann)


@pytest.mark.parametrize(
    ("text", "encoding"),
    [(TEXT.replace("\n", "\r\n") + "\r\n", "utf-8-sig"), (TEXT, "utf-16"), ("", "utf-8")],
)
def test_saving_it_in_another_editor_is_no_change(study, ann, text, encoding):
    write(study, text, encoding)
    assert has_consented(study, ann)
    assert len(consent_texts(study)) == 1


def test_html_scripts_and_pictures_stay_out_of_the_page():
    html = markdown("**Hi** <script>x</script> [a](javascript:x) ![b](//h/p.png) <a@b.org>\n\n    Indented")
    assert all(tag in html for tag in ("<strong>Hi", "&lt;script", 'href="mailto:a@b.org"', "<p>Indented"))
    assert not any(tag in html for tag in ("<script", "<img", 'href="javascript'))


def test_the_workers_of_a_released_study_are_not_asked_again_until_it_changes(tmp_path):
    with Study(unpack_release(tmp_path) / "study") as study:
        agreed = study.column("SELECT id FROM workers WHERE consented_at")
        assert [one.is_assumed for one in agreements(study)] == [True] * len(agreed)
        assert has_consented(study, agreed[0])
        write(study, TEXT)
        assert not has_consented(study, agreed[0])
