"""axe-core, from the development tools that npm installs."""

from pathlib import Path

from tests.support.skips import skip_when_done

AXE = Path(__file__).parents[2] / "node_modules" / "axe-core" / "axe.min.js"


def require_accessible(page):
    if not AXE.exists():
        skip_when_done("no axe-core: run 'npm ci'")
        return
    page.wait_for_load_state()
    page.evaluate(AXE.read_text("utf-8") + ";null")
    findings = page.evaluate("async () => (await axe.run({ resultTypes: ['violations'] })).violations")
    serious = [finding for finding in findings if finding["impact"] in ("serious", "critical")]
    assert not [(finding["id"], [node["html"] for node in finding["nodes"]]) for finding in serious]
