// Runs a lemonade recipe as a job server would: flowexpr resolves its conditions and parameters, and the host does
// the ops. Here the ops only pretend. docs/c.md tells how to build it.
//
//     lemonade_job examples/lemonade/benchmark.json

#include <algorithm>
#include <fstream>
#include <iostream>
#include <iterator>
#include <optional>

#include <flowexpr.hpp>

using flowexpr::Context;
using flowexpr::Program;

namespace {

const std::string LEMONADE = R"({"dialect": "lemonade"})";

// A part of the recipe. A real server has a JSON library for this; the example makes do with `flow` expressions.
struct Part {
    Context recipe;
    std::string path;

    std::string json(const std::string &field) const { return Program(or_else(field, "{}")).eval(recipe); }
    std::string text(const std::string &field) const {
        return Program("{{ " + or_else(field, "''") + " }}", "text").eval(recipe);
    }
    std::vector<Part> list(const std::string &field) const { return items(or_else(field, "[]")); }
    std::vector<Part> entries(const std::string &field) const { return items(or_else(field, "{}") + " | entries"); }

private:
    std::string or_else(const std::string &field, const std::string &absent) const {
        return path + field + " | default(" + absent + ")";
    }
    std::vector<Part> items(const std::string &list) const {
        std::vector<Part> parts;
        for (int at = 0, count = std::stoi(Program(list + " | length").eval(recipe)); at < count; at++) {
            parts.push_back({recipe, "(" + list + ")[" + std::to_string(at) + "]."});
        }
        return parts;
    }
};

struct Step {
    std::string id, op, on_done, on_fail;
    Program when, params;
    std::vector<std::pair<std::string, Program>> extracts;  // The name that each sets.
    std::vector<std::pair<std::string, Program>> branches;  // The step that each goes to.

    explicit Step(const Part &step)
        : id(step.text("id")),
          op(step.text("op")),
          on_done(step.text("on_done")),
          on_fail(step.text("on_fail")),
          when(step.text("when"), "condition", LEMONADE),
          params(step.json("params"), "template", LEMONADE) {
        for (const Part &extract : step.entries("extract")) {
            extracts.emplace_back(extract.text("key"), Program("${" + extract.text("value") + "}", "expr", LEMONADE));
        }
        for (const Part &branch : step.list("branch")) {
            branches.emplace_back(branch.text("goto"), Program(branch.text("when"), "condition", LEMONADE));
        }
    }
};

// The output of an op, or nothing if it fails, on a machine with little memory.
std::optional<std::string> perform(const std::string &op, const std::string &params) {
    if (op == "load" && Program("ctx_size | default(0) > 8192").test(params)) return std::nullopt;
    return op == "chat" ? R"({"timings": {"predicted_per_second": 52.4}})" : "{}";
}

// Gives the id of the step to go to, which is empty for the next in line.
std::string visit(const Step &step, Context &job) {
    if (!step.when.test(job)) return "";
    const std::string params = step.params.eval(job);
    const auto output = perform(step.op, params);
    std::cout << step.id << (output ? " completed: " : " failed: ") << params << '\n';
    if (!output) {
        if (step.on_fail.empty()) throw std::runtime_error("the job failed at " + step.id);
        return step.on_fail;
    }
    job.set({step.id}, *output);
    for (const auto &[name, path] : step.extracts) job.set({name}, path.eval(*output));
    for (const auto &[target, condition] : step.branches) {
        if (condition.test(job)) return target;
    }
    return step.on_done;
}

void run(const std::string &text) {
    const std::string findings = flowexpr::check(text, "lemonade");
    if (Program("findings | any(it.severity == 'error')").test(R"({"findings": )" + findings + "}")) {
        throw std::runtime_error("the recipe is refused: " + findings);
    }
    const Part recipe{Context(text), ""};
    const std::vector<Part> parts = recipe.list("steps");
    const std::vector<Step> steps(parts.begin(), parts.end());

    Context job;
    job.set({"inputs"}, recipe.json("inputs"));
    for (auto step = steps.begin(); step != steps.end();) {
        const std::string next = visit(*step, job);
        const auto is_next = [&](const Step &other) { return next.empty() || other.id == next; };
        step = std::find_if(step + 1, steps.end(), is_next);
    }
}

}  // namespace

int main(int argc, char **argv) {
    std::ifstream file(argc == 2 ? argv[1] : "");
    if (!file) {
        std::cerr << "usage: lemonade_job RECIPE.json\n";
        return 2;
    }
    try {
        run({std::istreambuf_iterator<char>(file), {}});
        return 0;
    } catch (const flowexpr::Error &error) {
        std::cerr << error.report() << '\n';
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
    }
    return 1;
}
