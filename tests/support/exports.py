"""Reading an export as anyone who is sent it could: with all that is packed in it unpacked."""

import base64
import gzip
import html
import io
import re
import zipfile
from urllib.parse import unquote_plus

# What every report carries: Plotly, the player and the styles.
PROGRAM = re.compile(r'(?s)<script (?:id="plotly"|type="importmap").*?</script>|<style>.*?</style>')
PACKED = re.compile(r"[A-Za-z0-9+/]{16,}={0,2}")


def unpacked(text):
    """The text, with each run of base64 followed by what it holds, compressed or not."""

    def opened(found):
        if len(found[0]) % 4:
            return found[0]
        content = base64.b64decode(found[0])
        if content.startswith(b"\x1f\x8b"):
            return unpacked(gzip.decompress(content).decode())
        # A long path looks like base64 too, and a short word may be found in any long run of it.
        return f"{found[0] if len(found[0]) < 200 else ''} {content.decode(errors='replace')}"

    text = html.unescape(PACKED.sub(opened, PROGRAM.sub("", text)))
    return f"{text}\n{unquote_plus(unquote_plus(text))}"  # a link may hold another link


def unzipped(content):
    """The XML of an Office file, and of the workbooks inside it."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = [archive.read(name) for name in archive.namelist()]
    texts = (unzipped(p) if p[:2] == b"PK" else p.decode() for p in parts if p[:1] in b"P<")
    return "\n".join(texts)
