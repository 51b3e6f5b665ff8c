"""What is deleted does not live on as a published copy."""

from applet_samples import guest_list, publish
from teaching import teach

KEEP = "<button onclick='localStorage.kept = 1; this.after(`Kept`)'>Keep</button>"


def test_deleting_a_skill_revokes_its_tool(lab, serve):
    url = serve({"index.html": KEEP})
    skill = publish(lab, teach(lab, url, lambda page: page.click("Keep"), name="keep"))
    with lab.open(url) as page:
        assert "skilllab_keep" in [tool.name for tool in page.tools]
        lab.skills.delete(skill.name)
        assert (page.tools, lab.published) == ([], [])
    assert lab.decisions.log["event"][-1] == "revoked"


def test_a_new_applet_does_not_bring_back_a_deleted_one_of_its_name(lab):
    name = publish(lab, guest_list(lab)).name
    lab.applets.delete(name)
    lab.create_applet(name, html="Afresh")
    with lab.open(name) as page:
        assert page.tools == []
