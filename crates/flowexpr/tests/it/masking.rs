//! The text of a secret is masked wherever it turns up.

use std::sync::Arc;

use flowexpr::{
    Data, Dialect, Engine, Error, ErrorKind, Filter, Masker, SecretTexts, Secrets, Type, Unlisted,
};
use serde_json::json;

fn texts<S: AsRef<str>>(secrets: impl IntoIterator<Item = S>) -> SecretTexts {
    let mut texts = SecretTexts::default();
    secrets
        .into_iter()
        .for_each(|secret| texts.add(secret.as_ref()));
    texts
}

fn data(json: serde_json::Value) -> Data {
    Data::copy_of(&json).unwrap()
}

#[test]
fn only_the_matching_text_is_masked() {
    let texts = texts([
        "abcdef",
        "defghi",
        "short",
        "ééééé",
        "p\"ä/ss word",
        "from-a-file\n",
    ]);
    for (text, masked) in [
        ("<abcdef> <abcdefghi> abcde", "<***> <***> abcde"),
        ("short ééééé", "short ééééé"),
        ("Bearer from-a-file.", "Bearer ***."),
        (r#"{"a":"p\"ä/ss word"}"#, r#"{"a":"***"}"#),
        (
            r#"p\"\u00e4/ss word, p\"\u00e4\/ss word, p\\\"ä/ss word"#,
            "***, ***, ***",
        ),
        (
            "?a=p%22%C3%A4%2Fss%20word&b=p%22%C3%A4%2Fss+word",
            "?a=***&b=***",
        ),
    ] {
        assert_eq!(texts.mask(text), masked);
    }
}

#[test]
fn masking_agrees_with_a_plain_search_as_secrets_are_added() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut word = |lengths| {
        (0..random.usize(lengths))
            .map(|_| random.char('a'..='c'))
            .collect::<String>()
    };
    let (mut texts, mut secrets) = (SecretTexts::default(), Vec::new());
    for _ in 0..200 {
        secrets.push(word(6..10));
        texts.add(&secrets[secrets.len() - 1]);
        let (text, mut expected, mut covered) = (word(0..80), String::new(), 0);
        for at in 0..text.len() {
            let longest = secrets
                .iter()
                .filter(|secret| text[at..].starts_with(*secret))
                .map(String::len)
                .max();
            if at >= covered {
                expected += if longest.is_some() {
                    "***"
                } else {
                    &text[at..=at]
                };
            }
            covered = covered.max(at + longest.unwrap_or(0));
        }
        assert_eq!(texts.mask(&text), expected);
    }
}

#[test]
fn a_long_secret_that_overlaps_itself_is_masked_whole() {
    assert_eq!(
        texts(["ab".repeat(20_000)]).mask(&format!("<{}>", "ab".repeat(30_001))),
        "<***>"
    );
}

#[test]
fn secrets_are_collected_by_path() {
    let context = json!({"secrets": {"API_KEY": ["first-one"]}, "rows": [{"key": "second", "name": "public"}]});
    let mut texts = SecretTexts::default();
    texts.collect(
        &context,
        &Secrets::default().with("rows[*].key".parse().unwrap()),
    );
    assert_eq!(
        texts.mask("API_KEY first-one second public"),
        "API_KEY *** *** public"
    );
}

#[test]
fn keys_and_numbers_are_masked_and_no_entry_is_lost() {
    let value = data(json!({"token-1": 1, "token-2": [2, "a token-1"], "***": 3, "pin": 123456}));
    assert_eq!(
        texts(["token-1", "token-2", "123456"])
            .mask_data(&value)
            .to_string(),
        r#"{"*** (2)":1,"*** (3)":[2,"a ***"],"***":3,"pin":"***"}"#
    );
}

#[test]
fn what_is_shared_stays_shared() {
    let address = |data: &Data| {
        if let Data::List(list) = data {
            Arc::as_ptr(list)
        } else {
            panic!("no list")
        }
    };
    let (clean, leaky) = (data(json!(["harmless"])), data(json!(["a token-1"])));
    let mut texts = texts(["token-1"]);
    let mut masker = Masker::new(&texts);
    assert_eq!(address(&masker.mask(&clean)), address(&clean));
    assert_eq!(address(&masker.mask(&leaky)), address(&masker.mask(&leaky)));

    // This would never end if each of its 2^60 paths were followed.
    let doubled = (0..60).fold(leaky, |inner, _| Data::list([inner.clone(), inner]));
    texts.add_all(&doubled);
    assert_ne!(address(&texts.mask_data(&doubled)), address(&doubled));
}

#[test]
fn an_explanation_masks_a_secret_that_came_back() {
    let key = "sk-0123456789";
    let context = json!({
        "secrets": {"key": key},
        "echo": format!("500 from /?key={key}"),
        "long": format!("{}{key}{key}", "x".repeat(190)),
        "by_key": {key: 1},
    });
    for source in [
        "echo",
        "long | length",
        "by_key",
        "(by_key | keys)[1]",
        "[echo] | to_json",
        "echo == 'sk-0123456789' + by_key.x",
    ] {
        let program = Engine::new(Dialect::Flow).expression(source).unwrap();
        for explanation in [
            program.explain(&context, &Secrets::default()),
            program.explain(&context.to_string(), &Secrets::default()),
        ] {
            let shown = format!(
                "{explanation} {} {:?}",
                explanation.to_json(),
                explanation.masked_result()
            );
            assert!(shown.contains("***") && !shown.contains("sk-"), "{shown}");
        }
    }
}

/// All that an explanation of `source` shows.
fn shown(engine: &Engine, source: &str, context: &Data) -> String {
    let explanation = engine
        .expression(source)
        .unwrap()
        .explain(context, &Secrets::none());
    format!(
        "{explanation} {} {:?}",
        explanation.to_json(),
        explanation.masked_result()
    )
}

#[test]
fn a_declared_secret_is_masked_by_path_and_by_text() {
    let login = json!({"properties": {"user": "string", "pin": {"writeOnly": true}, "key": {"format": "password"}}});
    let engine = Engine::new(Dialect::Flow).with_types([
        ("login", Type::new(&login).unwrap()),
        ("echo", Type::json()),
    ]);
    let context = data(
        json!({"login": {"user": "ada", "pin": 1815, "key": "key-1815"}, "echo": "no key-1815 here"}),
    );
    for source in ["login", "login.pin + 0", "login.key | upper", "echo"] {
        assert!(
            !shown(&engine, source, &context).contains("1815"),
            "{source}"
        );
    }
    assert!(shown(&engine, "login.user", &context).contains("ada"));
    assert!(
        engine
            .expression("login.pin")
            .unwrap()
            .reads_secret(&Secrets::none())
    );
}

#[test]
fn so_is_one_in_the_result_or_in_the_signature_of_a_filter() {
    let (plain, context) = (
        Engine::new(Dialect::Flow),
        data(json!({"user": "ada", "pin": "1815"})),
    );
    let returning = plain
        .clone()
        .with_returns(Type::new(&json!({"properties": {"key": {"writeOnly": true}}})).unwrap());
    let text = shown(&returning, "{name: user, key: pin | trim}", &context);
    assert!(text.contains("ada") && !text.contains("1815"), "{text}");

    let (secret, any) = (
        || Type::new(&json!({"format": "password"})).unwrap(),
        Type::json,
    );
    let engine = plain
        .with_filter(
            Filter::new("vault.read", any(), [], secret(), 1, |_, _| {
                Ok("1815".into())
            })
            .unwrap(),
        )
        .with_filter(
            Filter::new("vault.sign", secret(), [secret()], any(), 1, |_, _| {
                Ok(true.into())
            })
            .unwrap(),
        );
    for source in [
        "'name' | vault.read | lower",
        "pin | trim | vault.sign('a')",
        "'a' | vault.sign(pin)",
    ] {
        assert!(
            !shown(&engine, source, &context).contains("1815"),
            "{source}"
        );
    }
}

#[test]
fn a_filter_keeps_its_message_unless_it_could_be_given_a_secret() {
    let refuse = Filter::new("acme.no", Type::json(), [], Type::json(), 1, |input, _| {
        Err(Error::new(ErrorKind::Argument, input.as_str().unwrap()))
    });
    let declared = Filter::declared("acme.absent", Type::json(), [], Type::json());
    let engine = Engine::new(Dialect::Flow)
        .with_filter(refuse.unwrap())
        .with_filter(declared.unwrap());
    let (context, secrets) = (json!({"secrets": {"pin": "1815"}}), Secrets::default());
    for (source, said) in [
        ("[secrets.pin, 'public' | acme.no]", "public"),
        ("secrets.pin | acme.no", "could show a secret"),
        ("[secrets.pin] | map(it | acme.no)", "could show a secret"),
        ("secrets.pin | acme.absent", "`acme.absent`"),
    ] {
        let program = engine.expression(source).unwrap();
        let masked = program.masked_error(&program.eval(&context).unwrap_err(), &secrets);
        assert!(masked.message().contains(said), "{source}: {masked}");
        let explanation = program.explain(&context, &secrets);
        let explained = explanation.masked_result().unwrap_err();
        assert_eq!(explained.message(), masked.message());
    }
}

#[test]
fn an_unlisted_member_is_masked_where_it_is_read() {
    let unlisted = Unlisted {
        members: vec![("pin", Data::Int(1815))],
        ..Unlisted::default()
    };
    let user = Data::record([("name", "ada".into())], unlisted);
    let context = Data::map([("user", user.clone()), ("users", Data::list([user]))]);
    let engine = Engine::new(Dialect::Flow);
    for source in [
        "user.pin > 0",
        "(users | first).pin + 0",
        "user['p' + 'in']",
        "users | map(it.pin) | map(it + 0)",
    ] {
        let text = shown(&engine, source, &context);
        assert!(text.contains("***") && !text.contains("1815"), "{text}");
    }
    assert!(!shown(&engine, "(users | first).name + user.name", &context).contains("***"));
}

#[test]
fn an_unlisted_member_is_masked_behind_computed_keys() {
    let unlisted = Unlisted {
        members: vec![("pin", Data::Int(1815))],
        ..Unlisted::default()
    };
    let user = Data::record([("name", "ada".into())], unlisted);
    let names = [
        ("key", "pin".into()),
        ("root", "user".into()),
        ("local", "u".into()),
        ("at", Data::Int(0)),
    ];
    let context = Data::map(
        [("user", user.clone()), ("users", Data::list([user]))]
            .into_iter()
            .chain(names),
    );
    let explained = |source| {
        Engine::new(Dialect::Algal)
            .expression(source)
            .unwrap()
            .explain(&context, &Secrets::none())
    };
    for source in [
        r#"["get", "user", ["get", "key"]]"#,
        r#"["add", ["get", "users", ["get", "at"], "pin"], 0]"#,
        r#"["get", ["get", "root"], "pin"]"#,
        r#"["let", "u", ["get", "user"], ["get", ["get", "local"], "pin"]]"#,
        r#"["let", "p", ["get", "user", ["get", "key"]], ["get", "p"]]"#,
    ] {
        let explanation = explained(source);
        assert_eq!(
            explanation
                .result()
                .unwrap()
                .to_string()
                .trim_end_matches(".0"),
            "1815",
            "{source}"
        );
        let text = format!("{explanation} {}", explanation.masked_result().unwrap());
        assert!(text.contains("***") && !text.contains("1815"), "{text}");
    }
    for source in [
        r#"["get", "users", ["get", "at"], "name"]"#,
        r#"["get", ["get", "root"], "name"]"#,
    ] {
        assert_eq!(
            explained(source).masked_result().unwrap().as_str(),
            Some("ada")
        );
    }
}

#[test]
fn a_secret_that_a_message_cuts_short_is_masked() {
    let key = format!("sk-{}", "0123456789".repeat(9));
    let context = json!({"secrets": {"key": key}, "seen": {format!("Bearer {key}"): 1}});
    let program = Engine::new(Dialect::Flow).expression("seen.other").unwrap();
    let explanation = program.explain(&context, &Secrets::default());
    assert_eq!(
        explanation.masked_result().unwrap_err().diagnostic().help,
        ["the keys are `Bearer ***…`"]
    );
}
