// Answers conformance cases, a line of JSON for each. The argument is the kind of context: `prepared` or `text`.
// A request is five fields, each as LENGTH:BYTES: mode, options (for a document, its dialect), source, context, fuel.

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <flowexpr.h>

enum { MODE, OPTIONS, SOURCE, CONTEXT, FUEL, FIELDS };

typedef struct {
    char *data;
    size_t length;
} field;

static bool read_request(field *request) {
    for (field *next = request; next < request + FIELDS; next++) {
        if (scanf("%zu:", &next->length) != 1) return false;
        next->data = calloc(next->length + 1, 1);
        if (fread(next->data, 1, next->length, stdin) != next->length) abort();
    }
    return true;
}

static void print_quoted(flowexpr_string text) {
    putchar('"');
    for (size_t at = 0; at < text.length; at++) {
        unsigned char byte = (unsigned char)text.data[at];
        printf(byte < ' ' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
    }
    putchar('"');
}

static void check(const field *request) {
    flowexpr_string findings;
    if (flowexpr_check(request[SOURCE].data, request[SOURCE].length, request[OPTIONS].data, NULL, &findings)) abort();
    printf("{\"findings\":%s}\n", findings.data);
    flowexpr_string_free(&findings);
}

// Without a prepared context, the program runs on the request's text.
static void run(const field *request, const flowexpr_program *program, const flowexpr_context *prepared) {
    const field json = request[CONTEXT];
    flowexpr_fuel fuel = {request[FUEL].length ? strtoull(request[FUEL].data, NULL, 10) : FLOWEXPR_DEFAULT_BUDGET, 0};
    flowexpr_string value;
    flowexpr_error *error = prepared ? flowexpr_eval(program, prepared, &fuel, &value)
                                     : flowexpr_eval_json(program, json.data, json.length, &fuel, &value);
    printf("{\"fuel\":%" PRIu64 ",\"%s\":", fuel.burned, error ? "error" : "value");
    if (!error && !strcmp(request[MODE].data, "text")) {
        print_quoted(value);
    } else {
        fputs(error ? flowexpr_error_json(error) : value.data, stdout);
    }
    puts("}");

    if (!strcmp(request[MODE].data, "condition") && !request[FUEL].length) {
        bool holds;
        flowexpr_error *same = prepared ? flowexpr_test(program, prepared, &holds)
                                        : flowexpr_test_json(program, json.data, json.length, &holds);
        assert(!strcmp(flowexpr_error_json(same), flowexpr_error_json(error)));
        assert(holds == (!error && !strcmp(value.data, "true")));
        flowexpr_error_free(same);
    }
    flowexpr_string_free(&value);
    flowexpr_error_free(error);
}

static void evaluate(const field *request, bool on_prepared) {
    flowexpr_context *context;
    flowexpr_program *program = NULL;
    flowexpr_error *error = flowexpr_context_new(request[CONTEXT].data, request[CONTEXT].length, &context);
    if (!error) {
        error = flowexpr_compile_for(request[SOURCE].data, request[SOURCE].length, request[MODE].data,
                                     request[OPTIONS].data, context, &program);
    }
    if (error) {
        printf("{\"error\":%s}\n", flowexpr_error_json(error));
    } else {
        run(request, program, on_prepared ? context : NULL);
    }
    flowexpr_error_free(error);
    flowexpr_program_free(program);
    flowexpr_context_free(context);
}

int main(int argc, char **argv) {
    assert(argc == 2);
    field request[FIELDS];
    while (read_request(request)) {
        if (!strcmp(request[MODE].data, "document")) {
            check(request);
        } else {
            evaluate(request, !strcmp(argv[1], "prepared"));
        }
        fflush(stdout);
        for (int at = 0; at < FIELDS; at++) free(request[at].data);
    }
    return 0;
}
