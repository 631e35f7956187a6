"""Tests read HTML with its white space as a browser takes it, so that a template's layout does not matter to them."""

import re

BLOCKS = "br|caption|dd|details|div|dl|dt|fieldset|footer|form|h[1-6]|header|legend|li|main|nav|ol|option|p|section"
TABLES = "table|tbody|td|tfoot|th|thead|tr"
ELEMENTS = r"<pre\b.*?</pre>|<textarea\b.*?</textarea>|<script\b.*?</script>"
VERBATIM = re.compile(rf'({ELEMENTS}|(?<=value=")[^"]+)', re.DOTALL)
# A lone line break between two words is a user's own. A template's is indented, or is beside a tag.
LAYOUT = re.compile(r"[ \n]{2,}|(?<=>)\n|\n(?=<)")
ROUND_A_BLOCK = re.compile(rf" ?(</?(?:{BLOCKS}|{TABLES}|summary|ul)\b[^>]*>) ?")


def collapsed(html):
    """One space for each run of layout, and none at the edge of a block."""
    parts = VERBATIM.split(html)
    parts[::2] = [ROUND_A_BLOCK.sub(r"\1", LAYOUT.sub(" ", part)) for part in parts[::2]]
    return "".join(parts)


def collapsing_middleware(get_response):
    def respond(request):
        response = get_response(request)
        # A download keeps its bytes, since a digest may cover them.
        is_page = (
            response.get("Content-Type", "").startswith("text/html")
            and "Content-Disposition" not in response
        )
        if is_page and not response.streaming:
            response.content = collapsed(response.content.decode())
        return response

    return respond
