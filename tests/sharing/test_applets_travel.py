"""A skill is of no use without the applet that it works on."""

from applet_samples import GUESTS
from teaching import teach

import skilllab as sl


def test_a_skill_brings_its_applet_and_follows_it_to_a_free_name(new_lab, tmp_path):
    lab, mate = new_lab(), new_lab()
    lab.secrets["key"] = "correct-horse"
    lab.create_applet("party", **GUESTS | {"css": "/* correct-horse */"})
    lab.create_applet("unrelated")

    def invite(page, guest):
        page.call("applet_invite", {"name": guest})

    teach(lab, "party", invite, {"guest": "Ada"}, {"guest": "Bo"}, name="invite")
    path = lab.export(tmp_path / "invite.zip", skills="invite")

    mate.workspace.sites.save(sl.Site("http://localhost:1/", "party"))
    loaded = mate.load(path)
    assert (loaded.applets.names, loaded.applets[0].css) == (["party-2"], "/* «key» */")
    assert loaded.origins == {"invite": ("party-2 (an applet)",)}
    assert mate.run("invite", {"guest": "Cy"}).ok
    assert mate.load(path).added == 0
    assert new_lab().load(lab.export(tmp_path / "all")).applets.names == ["party", "unrelated"]
