"""The site that the manual's examples find at localhost:8000: sign in, then remind customers."""

SIGN_IN = """<title>Sign in</title><form method="post" action="/">
<label>Username <input name="user"></label>
<label>Password <input name="password" type="password"></label>
<button>Sign in</button></form>"""
ROW = """<tr><td>{0}<td><button onclick="note.textContent = 'Reminded {0}'">Remind</button>"""
CUSTOMERS = f"""<title>Customers</title><h1>Customers</h1><p id="note" role="status"></p>
<table><tr><th>Customer<th>{"".join(map(ROW.format, ["Acme", "Birch", "Cedar"]))}</table>"""


def home(request):
    if request.form == {"user": "ada", "password": "correct horse"}:
        return 303, {"Set-Cookie": "session=ada; HttpOnly", "Location": "/"}, ""
    return CUSTOMERS if "session=ada" in request.headers.get("Cookie", "") else SIGN_IN
