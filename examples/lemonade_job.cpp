// Runs a lemonade recipe as a job server would: flowexpr decides which step is next and resolves its parameters, and
// the host does the ops. Here the ops only pretend. docs/c.md tells how to build it.
//
//     lemonade_job RECIPE.json JOURNAL
//
// Each result goes to the journal before the next step starts, so a job that was stopped goes on where it was.

#include <fstream>
#include <iostream>
#include <iterator>

#include <flowexpr.hpp>

namespace {

std::string read(const char *path) {
    std::ifstream file(path, std::ios::binary);
    return {std::istreambuf_iterator<char>(file), {}};
}

// Gives the output of an op as JSON, or throws. This machine has too little memory for a large context.
std::string perform(const std::string &op, const std::string &params) {
    if (op == "load" && params.find(R"("ctx_size":32768)") != std::string::npos) {
        throw std::runtime_error("out of memory");
    }
    return op == "chat" ? R"({"timings": {"predicted_per_second": 52.4}})" : "{}";
}

// Does one task, and tells the run how it went.
void work(flowexpr::Run &run, const flowexpr::Task &task) {
    const std::string params = task.params();
    std::cout << task.step() << ": " << task.op() << ' ' << params << '\n';
    std::string output;
    try {
        output = perform(task.op(), params);
    } catch (const std::exception &failure) {
        std::cout << "  failed: " << failure.what() << '\n';
        return run.fail(task.id(), failure.what());
    }
    run.finish(task.id(), output);
}

bool run_job(const char *recipe_path, const char *journal_path) {
    flowexpr::Host host;
    host.add_op("benchmark");  // The server has registered this op beside the usual ones.
    const flowexpr::Workflow recipe(host, read(recipe_path), "lemonade");

    flowexpr::Run run = recipe.resume(read(journal_path));
    std::ofstream journal;
    journal.exceptions(std::ios::failbit | std::ios::badbit);
    journal.open(journal_path, std::ios::binary | std::ios::app);

    for (auto ready = run.take_ready(); !ready.empty(); ready = run.take_ready()) {
        for (const flowexpr::Task &task : ready) {
            work(run, task);
            journal << run.take_journal() << std::flush;
        }
    }
    const bool has_completed = run.status() == "completed";
    std::cout << run.status() << ": " << (has_completed ? run.context().json() : run.error()) << '\n';
    return has_completed;
}

}  // namespace

int main(int argc, char **argv) {
    if (argc != 3 || !std::ifstream(argv[1])) {
        std::cerr << "usage: lemonade_job RECIPE.json JOURNAL\n";
        return 2;
    }
    try {
        return run_job(argv[1], argv[2]) ? 0 : 1;
    } catch (const flowexpr::Error &error) {
        // For a recipe that is refused, `error.json()` has the findings that a server would send with HTTP 400.
        std::cerr << error.report() << '\n';
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
    }
    return 1;
}
