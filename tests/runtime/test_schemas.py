"""A page's schemas cannot hold the lab up."""

import json

import pytest

import skilllab as sl

DOUBLING = {str(n): {"allOf": [{"$ref": f"#/$defs/{n + 1}"}] * 2} for n in range(40)} | {"40": {}}
SLOW = "^(a+)+$"
SCHEMAS = {
    "pattern": {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "properties": {"code": {"pattern": SLOW}, "inner": {"$ref": "#"}},
    },
    "names": {"patternProperties": {SLOW: {"type": "integer"}}, "additionalProperties": False},
    "letters": {"properties": {"code": {"pattern": r"^\p{L}+$"}}},
    "ahead": {"properties": {"code": {"type": "string", "pattern": r"^(?=.*\d)(.+)+$"}}},
    "circle": {"$ref": "#"},
    "doubling": {"$ref": "#/$defs/0", "$defs": DOUBLING},
}
PAGE = f"""<script>
for (const [name, inputSchema] of Object.entries({json.dumps(SCHEMAS)}))
  document.modelContext.registerTool({{name, description: name, inputSchema, execute: () => "ran"}});
</script>"""
TRAP = "a" * 80 + "!"


def test_a_schema_is_checked_in_bounded_time_or_left_to_the_page(lab, serve):
    with lab.open(serve({"index.html": PAGE})) as page:
        for tool, arguments, reason in [
            ("pattern", {"code": TRAP}, "code: .* does not match"),
            ("pattern", {"inner": {"code": TRAP}}, "inner.code: .* does not match"),
            ("names", {TRAP: 1}, "Additional properties"),
            ("names", {"aa": "one"}, "not of type 'integer'"),
            ("letters", {"code": "12"}, "does not match"),
            ("ahead", {"code": 12}, "not of type 'string'"),
        ]:
            with pytest.raises(sl.ToolError, match=reason):
                page.call(tool, arguments)
        assert page.call("names", {"aa": 1}) == "ran"
        for tool in ("pattern", "letters", "ahead", "circle", "doubling"):
            assert page.call(tool, {"code": "aaa"}) == "ran"
