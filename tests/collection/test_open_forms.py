from tests.support.studies import ready_to_ground, take
from useevents.collection.stages.registry import stages_of
from useevents.collection.store.claims import claim_by_id
from useevents.collection.web.open_forms import OpenForms


def test_a_form_is_kept_only_while_its_work_reads_the_same(study):
    ready_to_ground(study)
    forms, stage, claim = OpenForms(), stages_of(study)["grounding"], take(study, "ada", "grounding")
    assert forms.of(stage, claim) is forms.of(stage, claim_by_id(study, claim.id))
    study.execute("UPDATE claims SET payload = json_set(payload, '$.narration.narration', '[…]')")
    assert forms.of(stage, claim_by_id(study, claim.id)).form.form.narration.narration == "[…]"
