//! Each line is a name, a bar and a value. An argument that follows no option has an empty name.

use super::parts::{Part, Reader};

const SURE: &str = r#"
API_KEY|<YOUR_TOKEN>
API_KEY|<secret>
API_KEY|[REDACTED_API_KEY]
API_KEY|{api key}
API_KEY|{{API_KEY}}
API_KEY|sk-...
API_KEY|ntn_****
API_KEY|ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx
API_KEY|xoxb-your-bot-token
API_KEY|YOURAPIKEY
API_KEY|PasteYourKeyHere
API_KEY|token-goes-here
API_KEY|REPLACE_ME
API_KEY|你的密钥
WEATHER_API_KEY|api-key
Authorization|Bearer TOKEN
AWS_ACCESS_KEY_ID|AKIAIOSFODNN7EXAMPLE
AWS_PROFILE|your-aws-profile
AWS_REGION|[AWS Region]
TENANT|xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx
MAIL|your-email@gmail.com
HEADERS|{"Authorization": "Bearer ntn_****", "Version": "1"}
DATABASE_URL|postgresql://app:[YOUR-PASSWORD]@db.internal/app
DATABASE_URL|mongodb://app:<password>@db.internal/app
DATABASE_URL|mysql://user:password@host/dbname
ACCOUNT|FILL_HERE
CONNECTION|Server=db;User Id=app;Password=your_password
SITE|https://yourcompany.atlassian.net
--region|<region>
--header|Authorization: Bearer <token>
-e|GITHUB_TOKEN=YOUR_PAT
-c|cd /srv && notes --token YOUR_TOKEN
--mount|type=bind,src=/Users/username/Desktop,dst=/projects
|--project-ref=<project-ref>
|https://notes.internal/mcp?key=YOUR_KEY
|https://<tenant>.notes.internal/mcp
|/ABSOLUTE/PATH/TO/PARENT/FOLDER/index.js
|C:\Users\YourName\notes
|ABSOLUTE_PATH_TO_SERVER/build/index.js
|https://notes.internal/{owner}/{repo}
|<home>/notes
|@your-org/notes
API_KEY|FIXME
API_KEY|CHANGE_THIS
API_KEY|(your key)
API_KEY|actual-api-key
API_KEY|sk-abc...xyz
SITE|https://xxxxx.supabase.co
SITE|https://[project-ref].supabase.co
|https://notes.internal/s/********/mcp
|/full/path/here
"#;

const DOUBTFUL: &str = "
DB_PASSWORD|changeme
API_KEY|my_api_key
MEILI_MASTER_KEY|masterKey
SA_PASSWORD|Your_password123
API_KEY|abc123def456
BASE_URL|https://api.example.com/v1
";

const REAL: &str = r#"
API_KEY|dummy
API_KEY|DEMO_KEY
API_KEY|not-needed
API_KEY|k7QpXyour2xVb9LmZxxx4rTnHere
API_KEY_VARIABLE|NOTES_API_KEY
DB_PASSWORD|password
DB_PASSWORD|YourStrong!Passw0rd
DB_PASSWORD|open-your-mind-now
PRIVATE_KEY|/etc/keys/API_KEY
DATABASE_URL|postgres://user:password@localhost/app
DB_PASSWORD|Xk9...Tz2
CONNECTION|Driver={ODBC Driver 18 for SQL Server};Server=db;PWD={Tiger7}
THINK_TAG|<think>
TOOLS|get_your_profile,add_api_key
--column|[User Name]
--route|/users/<id>
WRAP_IN|<article>
NO_PROXY|<local>
FROM|Ann <ann@notes.internal>
HOSTS|[::1]
SCOPES|[read, write]
SCHEDULE|* * * * *
GEOCODER|here
TOOLS|insert_row,add_user
SYSTEM_PROMPT|Put your answer here
HELLO|Your files are safe with us
ROUTE|https://notes.internal/users/{id}
--auth|API_KEY
--secret|NOTES_TOKEN
--match|^(?P<secret>.*)$
--require|mcp<2,>1
--format|<title> by <author>
--from|notes[cli]
-e|GITHUB_TOKEN
-c|sort <in >out
|your-spotify-mcp
|/srv/bring-your-own-key/main.py
|/srv/know-your-customer
|/home/user/notes
|node_modules/path-to-regexp/index.js
|/home/username/exists
|./...
"#;

fn assert_all(lines: &str, expected: Option<bool>) {
    let reader = Reader {
        exists: &|path| path == "/home/username",
    };
    let wrong: Vec<_> = lines
        .lines()
        .filter_map(|line| line.split_once('|'))
        .filter(|(name, value)| {
            let found = reader.find(Part::new(name, value));
            found.map(|sample| sample.is_sure) != expected
        })
        .collect();
    assert_eq!(wrong, []);
}

#[test]
fn a_readmes_values_are_found() {
    assert_all(SURE, Some(true));
}

#[test]
fn some_values_may_be_real() {
    assert_all(DOUBTFUL, Some(false));
}

#[test]
fn real_values_that_resemble_them_are_not() {
    assert_all(REAL, None);
}
