// Steps workflows, and answers each with a line of JSON in the form of `flowexpr batch`, but with delays in seconds.
//
// A request is fields, each as LENGTH:BYTES: the dialect, the file, the host's profile and limits, the run's options,
// and how many results follow. A result is a task's id, `output` or `error`, and its text. With the argument
// `extremes` every task gives 1, and only a refusal is answered.

#include <cassert>
#include <deque>
#include <iostream>
#include <map>
#include <set>

#include <flowexpr.hpp>

using Results = std::map<std::string, std::pair<std::string, std::string>>;

static std::string field() {
    size_t length = 0;
    (std::cin >> length).ignore();
    std::string text(length, '\0');
    std::cin.read(text.data(), length);
    return text;
}

static std::string quoted(const std::string &text) {
    std::string json = "\"";
    for (const unsigned char byte : text) {
        char escape[8];
        snprintf(escape, sizeof escape, byte < ' ' || byte == '"' || byte == '\\' ? "\\u%04x" : "%c", byte);
        json += escape;
    }
    return json + '"';
}

static void append(std::string &list, const std::string &item) { list += (list.empty() ? "" : ",") + item; }

// Gives the members of the answer.
static std::string play(const flowexpr::Workflow &workflow, const std::string &options, const Results &results) {
    flowexpr::Run run = workflow.resume("", options);
    std::string tasks, open, journal;
    std::set<std::string> unanswered;
    for (std::deque<std::string> waiting;; waiting.pop_front()) {
        for (const flowexpr::Task &task : run.take_ready()) {
            const std::string delay = std::to_string(task.delay().count());
            append(tasks, quoted(task.id()) + ":{\"params\":" + task.params() + ",\"delay\":" + delay + "}");
            results.count(task.id()) ? waiting.push_back(task.id()) : void(unanswered.insert(task.id()));
        }
        journal += run.take_journal();
        if (waiting.empty() || run.status() != "running") break;
        const auto &[kind, text] = results.at(waiting.front());
        kind == "output" ? run.finish(waiting.front(), text) : run.fail(waiting.front(), text);
    }
    assert(workflow.resume(journal, options).report() == run.report());
    if (run.status() != "running") unanswered.clear();
    for (const std::string &id : unanswered) append(open, quoted(id));
    return "\"status\":" + quoted(run.status()) + ",\"output\":" + run.output() + ",\"fault\":" + run.error() +
           ",\"tasks\":{" + tasks + "},\"open\":[" + open + "]";
}

static std::string play_to_the_end(flowexpr::Run run) {
    while (run.status() == "running") {
        const auto ready = run.take_ready();
        assert(!ready.empty());
        for (const flowexpr::Task &task : ready) {
            if (run.status() == "running") run.finish(task.id(), "1");
        }
    }
    if (run.status() == "failed") return "{\"error\":" + run.error() + "}";
    run.report();
    return "{}";
}

int main(int argc, char **) {
    while (std::cin.peek() != EOF) {
        const std::string dialect = field(), file = field(), profile = field(), limits = field(), options = field();
        Results results;
        for (int count = std::stoi(field()); count > 0; count--) {
            const std::string id = field(), kind = field();
            results[id] = {kind, field()};
        }
        try {
            flowexpr::Host host(profile);
            host.set_limits(limits);
            const flowexpr::Workflow workflow(host, file, dialect);
            if (argc > 1) {
                std::cout << play_to_the_end(workflow.start(options));
            } else {
                const std::string findings = flowexpr::check(host, file, dialect), run = play(workflow, options, results);
                std::cout << "{\"findings\":" << findings << ',' << run << '}';
            }
        } catch (const flowexpr::Error &error) {
            std::cout << (error.kind() == "invalid_workflow" && argc == 1 ? error.json() : "{\"error\":" + error.json() + "}");
        }
        std::cout << std::endl;
    }
}
