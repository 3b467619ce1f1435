// What flowexpr.h promises about arguments, ownership, errors and threads.

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include <flowexpr.h>

#define TEXT(text) text, FLOWEXPR_NUL_TERMINATED
#define OK(call) FAILS(call, "", "")
#define FAILS(call, kind, said) assert(ends(call, kind, said))
#define GIVES(call, want) (OK(call), assert(strstr(out.data, want)), flowexpr_string_free(&out))

static flowexpr_program *guard;
static flowexpr_context *context;
static flowexpr_string out;

static bool ends(flowexpr_error *error, const char *kind, const char *said) {
    bool as_said = !strcmp(flowexpr_error_kind(error), kind) && strstr(flowexpr_error_message(error), said);
    if (!as_said) fprintf(stderr, "got: %s\n", flowexpr_error_json(error));
    flowexpr_error_free(error);
    return as_said;
}

static bool holds(const flowexpr_context *on) {
    bool verdict;
    OK(flowexpr_test(guard, on, &verdict));
    return verdict;
}

static void null_pointers_are_errors(void) {
    flowexpr_program *program = guard;
    flowexpr_context *made = context;
    const char *keys[] = {"a", NULL};
    bool verdict = true;
    FAILS(flowexpr_compile(NULL, 0, NULL, NULL, &program), "argument", "`source` is NULL");
    FAILS(flowexpr_compile(TEXT(NULL), NULL, NULL, &program), "argument", "`source` is NULL");
    FAILS(flowexpr_compile(TEXT("1"), NULL, NULL, NULL), "argument", "`result` is NULL");
    FAILS(flowexpr_compile_for(TEXT("1"), NULL, NULL, NULL, &program), "argument", "`context` is NULL");
    FAILS(flowexpr_program_describe(NULL, &out), "argument", "`program` is NULL");
    FAILS(flowexpr_test(NULL, context, &verdict), "argument", "`program` is NULL");
    FAILS(flowexpr_test(guard, NULL, &verdict), "argument", "`context` is NULL");
    FAILS(flowexpr_test(guard, context, NULL), "argument", "`result` is NULL");
    FAILS(flowexpr_test_json(guard, NULL, 2, &verdict), "argument", "`json` is NULL");
    FAILS(flowexpr_eval(guard, NULL, NULL, &out), "argument", "`context` is NULL");
    FAILS(flowexpr_eval_json(NULL, TEXT("{}"), NULL, &out), "argument", "`program` is NULL");
    FAILS(flowexpr_context_new(NULL, 2, &made), "argument", "`json` is NULL");
    FAILS(flowexpr_context_clone(NULL, &made), "argument", "`context` is NULL");
    FAILS(flowexpr_context_set(NULL, keys, 1, TEXT("1")), "argument", "`context` is NULL");
    FAILS(flowexpr_context_set(context, NULL, 1, TEXT("1")), "argument", "`keys` is NULL");
    FAILS(flowexpr_context_set(context, keys, 2, TEXT("1")), "argument", "`keys` is NULL");
    FAILS(flowexpr_convert(TEXT("1"), NULL, &out), "argument", "`type` is NULL");
    FAILS(flowexpr_check(NULL, 0, NULL, NULL, &out), "argument", "`file` is NULL");
    assert(!program && !made && !verdict && !out.data && !out.length);

    flowexpr_program_free(NULL);
    flowexpr_context_free(NULL);
    flowexpr_string_free(NULL);
    flowexpr_string_free(&out);
}

static void bad_text_is_an_error(void) {
    flowexpr_program *program;
    flowexpr_context *made;
    const char *key = "\xff";
    FAILS(flowexpr_compile(TEXT("'\xff'"), NULL, NULL, &program), "syntax", "`source` is not valid UTF-8 at byte 1");
    FAILS(flowexpr_compile(TEXT("1"), "\xff", NULL, &program), "syntax", "`mode` is not valid UTF-8");
    FAILS(flowexpr_compile(TEXT("1"), "poem", NULL, &program), "argument", "there is no mode `poem`");
    FAILS(flowexpr_compile(TEXT("1"), NULL, "lemonade", &program), "syntax", "`options`");
    FAILS(flowexpr_compile(TEXT("1"), NULL, "{\"limits\": {\"feul\": 1}}", &program), "argument", "`feul`");
    FAILS(flowexpr_compile(TEXT("Hi {{ a }}"), "template", NULL, &program), "syntax", "JSON");
    FAILS(flowexpr_compile("1", (size_t)-2, NULL, NULL, &program), "argument", "impossible length");
    FAILS(flowexpr_eval_json(guard, TEXT("{\"unread\": \"\xff\"}"), NULL, &out), "syntax", "UTF-8");
    FAILS(flowexpr_context_new(TEXT("{\"a\": \"\xff\"}"), &made), "syntax", "UTF-8");
    FAILS(flowexpr_context_new(TEXT("[]"), &made), "type", "must be a map");
    FAILS(flowexpr_context_set(context, &key, 1, TEXT("1")), "syntax", "UTF-8");
}

static void lengths_count(void) {
    flowexpr_program *program;
    OK(flowexpr_compile("a\0{{ b }} and no more", 9, "text", NULL, &program));
    OK(flowexpr_eval_json(program, "{\"b\": \"\\\"\"} and no more", 11, NULL, &out));
    assert(out.length == 3 && !memcmp(out.data, "a\0\"", 4));
    flowexpr_string_free(&out);
    assert(!out.data && !out.length);
    flowexpr_program_free(program);
}

static void errors_tell_the_place_and_no_value(void) {
    flowexpr_error *error = flowexpr_eval_json(guard, TEXT("{\"step\": {\"scroe\": \"hunter2\"}}"), NULL, &out);
    assert(strstr(flowexpr_error_json(error), "\"span\":[5,10]") && !strstr(flowexpr_error_json(error), "hunter2"));
    assert(strstr(flowexpr_error_report(error), "^^^^^") && strstr(flowexpr_error_report(error), "`scroe`?"));
    FAILS(error, "missing", "`score`");
}

static void fuel_is_set_and_told(void) {
    flowexpr_fuel fuel = {FLOWEXPR_DEFAULT_BUDGET, 0};
    GIVES(flowexpr_eval(guard, context, &fuel, &out), "true");
    fuel.budget = fuel.burned;
    GIVES(flowexpr_eval(guard, context, &fuel, &out), "true");
    fuel.budget--;
    FAILS(flowexpr_eval(guard, context, &fuel, &out), "fuel", "ran out");
    FAILS(flowexpr_eval(NULL, context, &fuel, &out), "argument", "NULL");
    assert(fuel.burned == 0);

    flowexpr_program *program;
    OK(flowexpr_compile(TEXT("{{ step }} is long"), "text", "{\"limits\": {\"result_bytes\": 8}}", &program));
    FAILS(flowexpr_eval(program, context, NULL, &out), "limit", "`result_bytes`");
    flowexpr_program_free(program);
}

static void a_program_describes_itself(void) {
    flowexpr_program *program;
    GIVES(flowexpr_program_describe(guard, &out), "{\"reads\":[\"step.score\"],\"result_type\":\"bool\",\"warnings\":[]}");
    OK(flowexpr_compile(TEXT("\" {{ [n] }}\""), "template", NULL, &program));
    GIVES(flowexpr_program_describe(program, &out), "\"warnings\":[{\"code\":");
    flowexpr_program_free(program);
}

static void values_convert_and_files_are_checked(void) {
    GIVES(flowexpr_convert(TEXT("[\"90m\"]"), "list[duration]", &out), "[\"1h30m\"]");
    GIVES(flowexpr_convert(TEXT("2.0"), " {\"type\": \"integer\"}", &out), "2");
    FAILS(flowexpr_convert(TEXT("[true]"), "list[duration]", &out), "type", "[0]");

    const char *file = "flow: 1\nsteps: [{id: a, say: '{{ tenant }}'}]\n";
    GIVES(flowexpr_check(TEXT(file), NULL, NULL, &out), "\"code\":\"unknown_name\"");
    OK(flowexpr_check(TEXT(file), "flow", "[roots]\ntenant = 'string'\n", &out));
    assert(!strcmp(out.data, "[]"));
    flowexpr_string_free(&out);
    GIVES(flowexpr_check(TEXT("a: \xff"), NULL, NULL, &out), "\"code\":\"syntax\"");
    FAILS(flowexpr_check(TEXT(file), "cel", NULL, &out), "argument", "there is no dialect `cel`");
    FAILS(flowexpr_check(TEXT(file), NULL, "[roots", &out), "syntax", "`host`");
}

static void *grow_a_clone(void *unused) {
    const char *path[] = {"step", "score", "deeper"};
    flowexpr_context *clone;
    OK(flowexpr_context_clone(context, &clone));
    for (int round = 0; round < 50; round++) {
        OK(flowexpr_context_set(clone, path, 2, TEXT(round % 2 ? "1" : "0")));
        FAILS(flowexpr_context_set(clone, path, 3, TEXT("1")), "type", "`step.score`");
        FAILS(flowexpr_context_set(clone, path, 2, TEXT("{")), "syntax", "JSON");
        assert(holds(clone) == round % 2 && holds(context));
    }
    flowexpr_context_free(clone);
    return unused;
}

static void threads_share_programs_and_contexts(void) {
    pthread_t threads[4];
    for (int at = 0; at < 4; at++) assert(!pthread_create(&threads[at], NULL, grow_a_clone, NULL));
    for (int at = 0; at < 4; at++) assert(!pthread_join(threads[at], NULL));
}

int main(void) {
    OK(flowexpr_compile(TEXT("step.score > 0.8"), "condition", NULL, &guard));
    OK(flowexpr_context_new(TEXT("{\"step\": {\"score\": 0.9}}"), &context));
    null_pointers_are_errors();
    bad_text_is_an_error();
    lengths_count();
    errors_tell_the_place_and_no_value();
    fuel_is_set_and_told();
    a_program_describes_itself();
    values_convert_and_files_are_checked();
    threads_share_programs_and_contexts();
    flowexpr_context_free(context);
    flowexpr_program_free(guard);
    puts(flowexpr_version());
    return 0;
}
