"""The library, in real JupyterLab."""

from playwright.sync_api import expect
from shared_files import public_skill

import skilllab as sl


def test_a_teams_skill_is_found_previewed_and_installed(notebook, tmp_path):
    with sl.Lab(tmp_path / "theirs") as theirs:
        theirs.skills.save(public_skill("book-van", description="<img src=x> Hire a van."))
        theirs.skills.save(public_skill("pay-bill", origins=["https://bank.example"]))
        theirs.protocols.save(sl.Protocol("greet", "Says hello.", "Wave."))
        theirs.export(tmp_path / "team/office/tasks.zip")
    (tmp_path / "team/broken.zip").write_text("PK")

    output = notebook.run(f"lab.library({str(tmp_path / 'team')!r})")
    output.get_by_label("Where from").select_option("Shared folder")
    offers = output.get_by_role("group", name="Skills").get_by_role("button")
    expect(offers).to_contain_text(["<img src=x> Hire a van.", "pay-bill", "protocol"])
    expect(output).to_contain_text("1 dataset cannot be read")
    output.get_by_label("Search skills").fill("BILL office")
    offers.click()
    preview = output.get_by_role("region", name="Preview")
    expect(preview).to_contain_text("May touch http://127.0.0.1:8000, https://bank.example")
    expect(preview).to_contain_text("Call search")
    assert not notebook.value("'pay-bill' in lab.skills")

    preview.get_by_role("button", name="Install").click()
    expect(output).to_contain_text("Installed pay-bill. It is unpublished and unverified.")
    expect(offers).to_contain_text("installed")
    assert notebook.value("['pay-bill' in lab.skills, 'book-van' in lab.skills]") == [True, False]
    output.get_by_label("Where from").select_option("This workspace")
    output.get_by_label("Search skills").fill("pay-bill")
    offers.click()
    preview.get_by_role("button", name="Copy as Python").click()
    notebook.until_copied('lab.skills["pay-bill"]')
