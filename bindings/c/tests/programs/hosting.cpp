// A host's filters, ops and limits, explanations, and the life of a run.

#include <cassert>
#include <iostream>
#include <thread>

#include <flowexpr.hpp>

using flowexpr::Context;
using flowexpr::Host;
using flowexpr::Program;
using flowexpr::Run;
using flowexpr::Workflow;

static bool has(const std::string &text, const std::string &part) {
    return text.find(part) != std::string::npos;
}

// The JSON of the error that `work` throws.
#define ERROR_OF(work) [&] { try { work; } catch (const flowexpr::Error &error) { return error.json(); } return std::string(); }()

static void filters() {
    const auto alive = std::make_shared<int>();
    std::optional<Host> host(std::in_place, "[filters.'acme.pair']\ninput = 'json'\nreturns = 'json'");
    host->add_filter("acme.pair", R"({"input": "int", "args": ["duration"], "fuel": 50})",
                     [alive](auto input, auto args) { return "[" + std::string(input) + "," + std::string(args) + "]"; });
    host->add_filter("acme.odd", R"({"input": "string", "returns": "int"})", [](auto input, auto) -> std::optional<std::string> {
        if (input == R"("throw")") throw std::logic_error("hunter2");
        if (input == R"("refuse")") throw flowexpr::FilterError("no such user");
        if (input == R"("nested")") return Program("6 * 7").eval("{}");
        if (input == R"("none")") return std::nullopt;
        return input == R"("torn")" ? "[1," : "[]";
    });
    assert(has(ERROR_OF(host->add_filter("bare", "{}", [alive](auto, auto) { return "1"; })), "namespace.name"));
    assert(has(ERROR_OF(host->add_filter("a.b", R"({"arg": []})", [alive](auto, auto) { return "1"; })), "`args`"));
    assert(alive.use_count() == 2);
    assert(has(ERROR_OF(Program("1 | acme.pair(1s)")), "unknown_function"));
    assert(has(ERROR_OF(Program(*host, "1 | acme.pair")), "arity"));
    {
        const Program pair(*host, "n | acme.pair('90m')"), odd(*host, "s | acme.odd | default(-1)");
        const Workflow workflow(*host, "flow: 1\nsteps: [{id: a, n: \"{{ 'nested' | acme.odd }}\"}]");
        host.reset();
        flowexpr::Fuel fuel;
        assert(pair.eval(R"({"n": 7})", &fuel) == R"([7,["1h30m"]])" && fuel.burned > 50);
        assert(odd.eval(R"({"s": "none"})") == "-1" && odd.eval(R"({"s": "nested"})") == "42");
        const std::string thrown = ERROR_OF(odd.eval(R"({"s": "throw"})"));
        assert(has(thrown, "threw an exception") && has(thrown, "acme.odd") && !has(thrown, "hunter2"));
        assert(has(ERROR_OF(odd.eval(R"({"s": "refuse"})")), "no such user"));
        assert(has(ERROR_OF(odd.eval(R"({"s": "torn"})")), R"("kind":"syntax")"));
        assert(has(ERROR_OF(odd.eval(R"({"s": "list"})")), R"("kind":"type")"));
        assert(workflow.start().take_ready().at(0).params() == R"({"n":42})");
    }
    assert(alive.use_count() == 1);
}

static void secrets_of_a_profile() {
    Host host("[roots]\npw = {type = 'string', writeOnly = true}\n"
              "[filters.'acme.key']\ninput = 'int'\nreturns = {type = 'string', writeOnly = true}");
    host.add_filter("acme.key", "{}", [](auto, auto) { return R"("hunter3")"; });
    const Context context(R"({"pw": "hunter2"})");
    for (const char *source : {"pw", "1 | acme.key"}) {
        const std::string explained = Program(host, source).explain(context);
        assert(has(explained, "***") && !has(explained, "hunter"));
    }
    assert(has(flowexpr::reference(host, R"({"types": {"pw": "int"}})"), "- pw: int"));
    const Host moved = std::move(host);
    try {
        flowexpr::reference(host);
        assert(false);
    } catch (const std::invalid_argument &) {
    }
}

static void explanations() {
    const Program guard("${tps} > 40 && ${key} != ''", "condition", R"({"dialect": "lemonade"})");
    const Context job(R"({"tps": 12.5, "key": "hunter2"})");
    assert(has(guard.explain(job), "12.5") && has(guard.explain(job), "hunter2"));
    const std::string masked = guard.explain(job, R"(["key"])", "json");
    assert(has(masked, R"("summary":)") && has(masked, "12.5") && !has(masked, "hunter2"));
    assert(has(ERROR_OF(guard.explain(job, R"("key")")), "array of paths"));
    assert(has(ERROR_OF(guard.explain(job, "", "xml")), "`format`"));
}

static const std::string RECIPE = R"({"inputs": {"key": "none"}, "steps": [
    {"id": "a\u0000b", "op": "probe", "params": {"key": "${inputs.key}"}, "extract": {"n": "n"}},
    {"id": "nap", "op": "sleep", "when": "${n} > 1", "params": {"ms": "${n}"}}]})";

static void runs() {
    const std::string refusal = ERROR_OF(Workflow(RECIPE, "lemonade"));
    assert(has(refusal, R"("kind":"invalid_workflow")") && has(refusal, R"("code":"unknown_op")"));
    Host host;
    host.add_op("probe");
    assert(flowexpr::check(host, RECIPE) == "[]");
    const Workflow recipe(host, RECIPE);
    assert(has(recipe.hash(), "sha256:") && recipe.hash() == Workflow(host, RECIPE + "\r\n").hash());
    assert(has(recipe.describe(), R"({"id":"nap","op":"sleep"})"));
    assert(has(ERROR_OF(recipe.start(R"({"input": {}})")), "`inputs`"));
    assert(has(ERROR_OF(recipe.start().take_journal()), "journal"));

    const std::string options =
        R"({"inputs": {"key": "hunter2"}, "secrets": ["inputs.key"], "explain": true, "journal": true})";
    Run run = recipe.start(options);
    const flowexpr::Task probe = run.take_ready().at(0);
    assert(probe.step() == std::string("a\0b", 3) && probe.op() == "probe" && has(probe.params(), "hunter2"));
    assert(has(ERROR_OF(run.finish("nap", "1")), "not waiting") && has(ERROR_OF(run.finish(probe.id(), "{")), "syntax"));
    run.finish(probe.id(), R"({"n": 2.0})");
    const std::string journal = run.take_journal();
    assert(has(run.report(), "explanations") && !has(run.report() + journal, "hunter2"));

    Run resumed = recipe.resume(journal, options);
    assert(resumed.take_ready().at(0).params() == R"({"ms":2.0})" && has(resumed.context().json(), R"("n":2.0)"));
    resumed.fail("nap", "woken \xff");
    assert(resumed.status() == "failed" && has(resumed.error(), "woken") && resumed.output() == "null");
    assert(has(ERROR_OF(recipe.resume(journal)), "parameters"));
    assert(resumed.cut_short_line() == 0 && recipe.resume(journal.substr(0, journal.size() - 5), options).cut_short_line());
    const Workflow typed("flow: 2\nsteps: [{id: a, uses: t, output: 'int'}]");
    assert(probe.output_schema() == "null" && has(typed.start().take_ready().at(0).output_schema(), "integer"));

    std::thread([&] { assert(run.cancel()); }).join();
    assert(run.status() == "cancelled" && run.take_ready().empty() && !run.cancel());
    assert(recipe.resume(journal + run.take_journal(), options).status() == "cancelled");

    Run bounded = recipe.start(R"({"limits": {"tasks": 1}})");
    bounded.finish(probe.id(), R"({"n": 2})");
    assert(has(bounded.error(), "`tasks`"));
    host.set_limits(R"({"document_bytes": 10, "fuel": 1})");
    assert(has(ERROR_OF(Workflow(host, RECIPE)), "document_bytes"));
    assert(has(ERROR_OF(Program(host, "n + 1").eval(R"({"n": 1})")), R"("kind":"fuel")"));
    assert(Program(host, "n + 1", "expr", R"({"limits": {"fuel": 9}})").eval(R"({"n": 1})") == "2");
}

static void null_pointers() {
    flowexpr_run *run;
    flowexpr_tasks *tasks;
    flowexpr_string text;
    for (flowexpr_error *error : {flowexpr_run_start(nullptr, nullptr, &run), flowexpr_run_take_ready(nullptr, &tasks),
                                  flowexpr_task_params(nullptr, &text), flowexpr_host_add_op(nullptr, "a"),
                                  flowexpr_host_add_filter(nullptr, "a.b", "{}", nullptr, nullptr, nullptr)}) {
        assert(has(flowexpr_error_message(error), "is NULL"));
        flowexpr_error_free(error);
    }
    assert(!run && !tasks && !flowexpr_tasks_at(tasks, 0) && !*flowexpr_task_id(nullptr, nullptr));
    flowexpr_reply_value(nullptr, "1", 1);
}

static void local_files() {
    const std::string caller = "on: {push: {paths: [src/**]}}\njobs: {build: {uses: ./build.yml}}";
    Host host;
    host.set_files("{}");
    assert(has(flowexpr::check(host, caller), "invalid_call"));
    assert(has(ERROR_OF(host.set_files(R"({"build.yml": 1})")), "must be a string"));
    host.set_files(R"({"build.yml": "on: workflow_call\njobs: {make: {runs-on: linux, steps: [{run: make}]}}"})");
    assert(flowexpr::check(host, caller) == "[]");
    const Workflow workflow(host, caller);
    const std::string push = R"({"roots": {"github": {"event_name": "push"}}, "changed": )";
    assert(workflow.start(push + R"(["src/a.c"]})").take_ready().at(0).id() == "build.make.0");
    assert(workflow.start(push + R"(["README.md"]})").status() == "skipped");
    assert(has(ERROR_OF(workflow.start(push + "[1]}")), "`changed`"));
}

int main() {
    filters();
    secrets_of_a_profile();
    explanations();
    runs();
    local_files();
    null_pointers();
}
