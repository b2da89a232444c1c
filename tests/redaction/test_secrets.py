import dataclasses

import pytest
from examples.examples_support import mine

from apimine.redaction import MASK

JAVA = """import java.sql.*; import java.util.*; import java.net.*; import javax.crypto.spec.*;
class A {{ {members}
    void f(String url, Properties p, URLConnection c, String password, String token) throws Exception {{
        {code}
        System.out.println(url);
    }}
}}"""
PYTHON = """import os, hmac, smtplib, requests, subprocess, ftplib, zipfile
{members}
def f(url, p, password, token):
    {code}
    print(url)"""
SECRETS = {
    "java": [
        'DriverManager.getConnection(url, "root", "hunter");',
        'String x = "hunter"; DriverManager.getConnection(url, "root", x);',
        'url = "jdbc:mysql://db/app?user=root&password=hunter";',
        'url = "jdbc:sqlserver://db;user=sa;Password=hunter;";',
        'url = "jdbc:oracle:thin:scott/hunter@db:1521:x";',
        'url = "postgres://admin:hunter@db/app";',
        'String x = "hunter"; url = "jdbc:x://db?password=" + x;',
        'String x = "hunter"; url = "ftp://me:" + x + "@host";',
        'p.put("password", "hunter");',
        'p.setProperty("javax.net.ssl.keyStorePassword", "hunter");',
        'url = p.getProperty("db.password", "hunter");',
        'char[] storePass = "hunter".toCharArray();',
        'new PasswordAuthentication("me", "hunter".toCharArray());',
        'new SecretKeySpec("hunter".getBytes("UTF-8"), "AES");',
        'if (password.equals("hunter")) return;',
        'if ("hunter".equals(password)) return;',
        'c.setRequestProperty("Authorization", "Bearer hunter");',
        'c.setRequestProperty("X-API-Key", "hunter");',
        'Map.of("user", "me", "password", "hunter");',
        'token = "hunter2x9";',
        'source().setPassword("hunter");',
        'url = "{\\"password\\": \\"hunter\\"}";',
        "url = \"CREATE USER me IDENTIFIED BY 'hunter'\";",
        'url = "/home/hunter/data.txt";',
        'url = "C:\\\\Users\\\\hunter\\\\data.txt";',
        '// DriverManager.getConnection(url, "root", "hunter");',
        'url = "jdbc:sqlserver://h;user=sa;password={hunter;1}";',
        'url = "jdbc:mysql://h/db?user=a&password=$hunter1";',
        'url = "postgres://bob:a/hunter@host/db";',
        'String PASSWORD_PROD = "hunter";',
        'String passwordForDb = "hunter";',
        'p.put("password", "hunter and two words");',
        'new StringBuilder(url).append("&password=").append("hunter");',
        'StringBuilder b = new StringBuilder(); b.append("&password="); b.append("hunter");',
        'url = String.format("jdbc:mysql://h/db?user=%s&password=%s", "root", "hunter");',
        'url = "ftp://%s:%s@host".formatted("me", "hunter");',
        'new ProcessBuilder("mysqldump", "-u", "root", "-phunter", "app");',
        'Runtime.getRuntime().exec("keytool -list -storepass hunter -keystore a.jks");',
        'java.security.KeyStore.getInstance("JKS").load(null, "hunter".toCharArray());',
        'new PBEKeySpec("hunter".toCharArray(), null, 1000, 256);',
        'p.put(javax.naming.Context.SECURITY_CREDENTIALS, "hunter");',
        'url = Base64.getEncoder().encodeToString("admin:hunter".getBytes());',
        'c.setRequestProperty("Authorization", "Basic " + encodeBase64("admin:hunter".getBytes()));',
        'new BasicAWSCredentials("AKIAIOSFODNN7EXAMPLE", "hunter");',
        'new UsernamePasswordCredentials("me", "hunter");',
        'Jwts.builder().signWith(SignatureAlgorithm.HS256, "hunter");',
        'Algorithm.HMAC256("hunter");',
        'jedis.auth("hunter");',
        'Request.newBuilder().header("PRIVATE-TOKEN", "hunter").build();',
        '@Value("${db.password:hunter}") String x;',
        'url = "redis://:hunter@cache:6379/0";',
        'url = "Endpoint=sb://x/;SharedAccessKeyName=a;SharedAccessKey=hunter";',
        'p.put("sasl.jaas.config", "PlainLoginModule required username=\\"me\\" password=\\"hunter\\";");',
        "url = \"<user name='me' password='hunter two'/>\";",
        'url = "X-Api-Key: hunter\\r\\n";',
        'url = Optional.ofNullable(System.getenv("DB_PASSWORD")).orElse("hunter");',
        'String[] creds = {"root", "hunter"};',
        'password = url == null ? "hunter" : url;',
        'MongoCredential.createCredential("me", "admin", "hunter".toCharArray());',
        'password = new String("hunter");',
        'DriverManager.getConnection(url, "root", token + "hunter");',
        ('static final String X = "hunter";', 'DriverManager.getConnection(url, "root", X);'),
        ('static final String DB_PASS = "hunter";', "url = DB_PASS;"),
    ],
    "python": [
        "requests.get(url, auth=('me', 'hunter'))",
        "requests.get(url, headers={'Authorization': 'Token hunter'})",
        "smtplib.SMTP(url).login('me', 'hunter')",
        "connect(host=url, passwd='hunter')",
        "user, password = 'me', 'hunter'",
        "p['api_key'] = 'hunter'",
        "os.environ['AWS_SECRET_ACCESS_KEY'] = 'hunter'",
        "url = os.getenv('DB_PASSWORD', 'hunter')",
        "url = f'mysql://me:hunter@{url}/app'",
        "url = hmac.new(b'hunter', p)",
        "url = 'ghp_' 'x'; url = 'ghp_hunterAB12cd34EF56gh78'",
        "url = '''-----BEGIN RSA PRIVATE KEY-----\nhunter\n-----END RSA PRIVATE KEY-----'''",
        "def connect(password: str = 'hunter'): pass",
        "if password == 'hunter': return",
        "pass  # the password is hunter2",
        'API_KEY_V2 = "hunter"',
        'GITHUB_TOKEN = "hunter"',
        'def g(host, token="hunter12x9"): pass',
        'def g(host, password: str | None = "hunter"): pass',
        'subprocess.run(["mysql", "-u", "root", "-phunter"])',
        'subprocess.run("curl -u admin:hunter https://h", shell=True)',
        'subprocess.run(["curl", "--user", "admin:hunter", url])',
        'subprocess.run(["sshpass", "-p", "hunter", "ssh", "h"])',
        "os.system(\"mysql -uroot -p'hunter two' app\")",
        'os.system("docker login -u me -p hunter registry")',
        'os.system("tool --password hunter")',
        'x = "hunter"; subprocess.run(["mysql", "-u", url, "-p" + x])',
        'subprocess.run(["tool", "--api-key", "hunter"])',
        'os.system("PGPASSWORD=hunter psql -h db")',
        "os.system(\"curl -H 'Authorization: Bearer hunter' h\")",
        'os.system("openssl enc -aes-256-cbc -pass pass:hunter")',
        'p.add_argument("-p", "--password", default="hunter")',
        'os.environ.setdefault("SECRET_KEY", "hunter")',
        'password = os.environ.get("X") or "hunter"',
        'url = "host=db user=me password=%s" % "hunter"',
        'url = "mysql://{}:{}@db".format("me", "hunter")',
        'url = "db:\\n  user: me\\n  password: hunter\\n"',
        'requests.auth.HTTPBasicAuth("me", "hunter")',
        'jwt.encode(p, "hunter", algorithm="HS256")',
        'Fernet(b"hunter")',
        'AES.new(b"hunter", AES.MODE_CBC)',
        'p.config.update(SECRET_KEY="hunter")',
        'openai.api_key = "hunter"',
        'TOKEN = "hunter"',
        'telebot.TeleBot("123456789:AAHhunterCH1vGWJxfSeofSAs0K5PALDsaw")',
        'ftplib.FTP("host", "me", "hunter")',
        'zipfile.ZipFile(url).extractall(pwd=b"hunter")',
        'p.simple_bind_s("cn=admin", "hunter")',
        'p.find_element("id", "password").send_keys("hunter")',
        'password = ("abc" "hunter")',
        'requests.get(url, cookies={"session": "hunter12x9"})',
        'url = "DRIVER={SQL Server};UID=sa;PWD=hunter"',
        'User.objects.create_user("me", "me@x.org", "hunter")',
        'p.set("db", "password", "hunter")',
        "url = \"{'api_key': 'hunter'}\"",
        "requests.get(url, cookies={'session': 'hunter'})",
        "p['sessionid'] = 'hunter'",
        ("SECRET_KEY = 'hunter'", "url = SECRET_KEY"),
    ],
}
HARMLESS = {
    "java": [
        'byte[] secret = password.getBytes("UTF-8");',
        'new SecretKeySpec(password.getBytes(), "HmacSHA256");',
        'password = p.getProperty("password");',
        'p.put("mail.smtp.auth", "true");',
        'url = "SELECT * FROM users WHERE name = ? AND password = ?";',
        'url = "^[A-Za-z0-9_-]{8,32}$";',
        'c.setRequestProperty("Content-Type", "application/x-www-form-urlencoded");',
        'if (token.equals("while")) return;',
        'Arrays.asList("user", "password", "email");',
        'url = "jdbc:mysql://localhost:3306/app?password=" + password;',
        'url = "org.apache.catalina.valves.rewrite.RewriteValve";',
        'p.put("key", "value");',
        'PrintWriter pw = new PrintWriter("out.txt");',
        'String pass = p.getProperty("db2.jdbc.password");',
        'c.setRequestProperty("Authorization", "Negotiate " + token);',
        '// url = new String(bytes, "UTF-8");',
        'String passwordFile = "users.txt";',
        'String PASSWORD_LABEL = "Password";',
        'String PASSWORD_TOO_SHORT = "The password is too short";',
        'String PASSWORD_MISMATCH = "error.password.mismatch";',
        "int passwordMinLength = 1024; int pass = 0;",
        'String authType = "digest";',
        'String secretKeyAlgorithm = "Twofish";',
        'String nextToken = "while";',
        'url = "https://registry:8443/@scope/name";',
        'url = "jdbc:mysql://h/db?user=%s&password=%s";',
        'url = "password=${db.password}";',
        'url = "UPDATE users SET password = :password WHERE id = :id";',
        'url = "password=([^&]+)";',
        'url = "Enter password: ";',
        'url = "Invalid password: too short";',
        'url = "WHERE password=\'" + password + "\'";',
        'url = String.format("user=%s&password=%s", "root", password);',
        'new StringBuilder().append("user=").append("root").append("&password=").append(password).append("&ssl=true");',
        'new ProcessBuilder("ssh", "-l", "root", "-p", "2222", "host");',
        'SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256");',
        'KeyStore.getInstance("PKCS12");',
        'errors.add("password", "must not be empty");',
        "socket.connect(url, 80, 5000);",
        'c.setRequestProperty("Accept", "*/*");',
        'JPasswordField passwordInput = new JPasswordField("Type here");',
        'passwordBox.setText("Show");',
        'url = "http://" + token + ":" + "8080" + "/x";',
        'url = Base64.getEncoder().encodeToString("hello world".getBytes());',
        ('static final String PROP_PASSWORD = "db.password";', "url = p.getProperty(PROP_PASSWORD);"),
    ],
    "python": [
        "credentials = '{}:{}'.format(url, password).encode('ascii')",
        "password = os.environ['DB_PASSWORD']",
        "password = input('Password: ')",
        "url = f'https://me:{password}@host/'",
        "p.sort(key='name')",
        'subprocess.run(["mkdir", "-p", "build"])',
        'subprocess.run(["sudo", "-u", "www", "mkdir", "-p", "build"])',
        'os.system("docker run -u 1000:1000 -p 8080:80 nginx")',
        'os.system("psql -U postgres -p 5432 app")',
        'os.system("python -u -m pytest -p no:cacheprovider")',
        'os.system("find . -user root -print")',
        'os.system("diff -u -p old.c new.c")',
        'os.system("curl -u $USER:$PASSWORD https://h")',
        'os.system(f"mysql -u {url} -p{password} app")',
        'os.system("docker login --password-stdin registry")',
        'subprocess.run(["date", "-u", "+%H:%M"])',
        'subprocess.run(["sqlmap", "-u", "http://h/a"])',
        'subprocess.run(["tool", "--password", password, "--verbose"])',
        'p.add_argument("-p", "--password", help="the password to use")',
        'p.add_argument("--password-file", default="pw.txt")',
        'p.error("--password is required")',
        'p.error("use --token TOKEN")',
        "url = f\"password={p['password']}&a=b\"",
        'url = f"https://me:{quote(password)}@host/"',
        'url = "Authorization: Bearer {}".format(token)',
        'eos_token = "</s>"; unk_token = "[UNK]"',
        'token_type = "access"',
        'SECRET_NAME = "prod-db"',
        "PASSWORD_RESET_TIMEOUT = 3600",
        "pin = 17",
        'url = "git@github.com:me/app.git"',
        'password = getpass.getpass("Password for the database: ")',
        'jwt.decode(token, password, algorithms=["HS256"])',
        'p = {"grant_type": "password", "scope": "read"}',
        "secrets.token_hex(1024)",
        'hashlib.pbkdf2_hmac("sha256", password, p, 100000)',
        "credentials = {'user': url, 'expires': p['expires']}",
    ],
}


def cases(table):
    return [
        (language, *(("", case) if isinstance(case, str) else case)) for language in table for case in table[language]
    ]


def answer(tmp_path, language, members, code):
    template, api = (JAVA, "PrintStream.println") if language == "java" else (PYTHON, "print")
    return mine(tmp_path, api, language, template.format(members=members, code=code))


@pytest.mark.parametrize(("language", "members", "code"), cases(SECRETS))
def test_a_secret_is_nowhere_in_the_answer(tmp_path, language, members, code):
    text = repr(dataclasses.asdict(answer(tmp_path, language, members, code)))
    assert "hunter" not in text
    assert MASK in text or members
    assert str(tmp_path) not in text


@pytest.mark.parametrize(("language", "members", "code"), cases(HARMLESS))
def test_harmless_text_stays(tmp_path, language, members, code):
    example = answer(tmp_path, language, members, code).patterns[0].example
    assert code in example.function.code
    assert MASK not in example.code


def test_a_password_that_many_share_is_in_no_title_or_summary(tmp_path):
    calls = ['DriverManager.getConnection(url, "root", "hunter");'] * 4 + ["DriverManager.getConnection(url);"] * 4
    texts = [JAVA.format(members="", code=f"int n{n} = {n};\n" * 9 + call) for n, call in enumerate(calls)]
    found = mine(tmp_path, "DriverManager.getConnection", "java", *texts)
    assert "hunter" not in repr(found)
    assert '"root"' in [entry.name for entry in found.summary.arguments]


@pytest.mark.parametrize(
    ("language", "code", "shown"),
    [
        ("java", "int pin = 987654;", "int pin = 0;"),
        ("python", "p = {'password': 987654}", "{'password': 0}"),
        ("python", "subprocess.run(['mysql', '-u', 'me', '-pabc'])", "['mysql', '-u', 'me', '-p****']"),
        ("python", "os.system('curl -u me:abc -s host')", "curl -u me:**** -s host"),
        ("python", "url = 'a;password={x;y};user=me'", "a;password=****;user=me"),
        ("python", "url = 'db://me:abc@host/app?mail=me@x'", "db://me:****@host/app?mail=me@x"),
    ],
)
def test_the_text_around_a_secret_stays(tmp_path, language, code, shown):
    assert shown in answer(tmp_path, language, "", code).patterns[0].example.function.code


def test_a_number_that_is_a_password_is_in_no_summary(tmp_path):
    found = mine(tmp_path, "ftplib.FTP.login", "python", "import ftplib\nftplib.FTP().login('me', passwd=987654)")
    assert "987654" not in repr(found)


def test_the_bytes_of_a_key_are_masked(tmp_path):
    found = answer(tmp_path, "java", "", 'byte[] k = {0x4b, 0x7e}; new SecretKeySpec(k, "AES");')
    assert "{0, 0}" in found.patterns[0].example.function.code


def test_a_secret_is_followed_into_a_function_that_is_not_shown(tmp_path):
    helper = 'void open(String a, String b) throws Exception { DriverManager.getConnection("jdbc:h2:x", a, b); }'
    code = answer(tmp_path, "java", helper, 'open("me", "hunter");').patterns[0].example.function.code
    assert 'open("me", "****");' in code
