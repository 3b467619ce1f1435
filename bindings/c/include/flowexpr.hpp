// flowexpr for C++17: handles that free themselves, and exceptions. flowexpr.h describes each operation.

#ifndef FLOWEXPR_HPP
#define FLOWEXPR_HPP

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "flowexpr.h"

namespace flowexpr {

// `what()` is the cause in one line.
class Error : public std::runtime_error {
public:
    explicit Error(std::shared_ptr<flowexpr_error> error)
        : std::runtime_error(flowexpr_error_message(error.get())), error_(std::move(error)) {}

    std::string kind() const { return flowexpr_error_kind(error_.get()); }
    std::string report() const { return flowexpr_error_report(error_.get()); }
    std::string json() const { return flowexpr_error_json(error_.get()); }

private:
    std::shared_ptr<flowexpr_error> error_;
};

// Sets the budget of one evaluation, and receives what it burned.
struct Fuel : flowexpr_fuel {
    explicit Fuel(uint64_t most = FLOWEXPR_DEFAULT_BUDGET) : flowexpr_fuel{most, 0} {}
};

namespace detail {

inline void raise_if(flowexpr_error *error) {
    if (error) throw Error({error, flowexpr_error_free});
}

// An empty view may have no address.
inline const char *start(std::string_view text) { return text.empty() ? "" : text.data(); }

// For an argument that has no length, which a NUL would cut short unnoticed.
inline const char *whole(const std::string &text) {
    if (text.find('\0') != std::string::npos) throw std::invalid_argument("flowexpr: a name or option holds a NUL");
    return text.c_str();
}

inline const char *unless_empty(const std::string &text) { return text.empty() ? nullptr : whole(text); }

template <class Result, class Function, class... Arguments>
Result call(Function function, Arguments... arguments) {
    Result result;
    raise_if(function(arguments..., &result));
    return result;
}

template <class Function, class... Arguments>
std::string text(Function function, Arguments... arguments) {
    auto result = call<flowexpr_string>(function, arguments...);
    std::unique_ptr<flowexpr_string, decltype(&flowexpr_string_free)> owner(&result, flowexpr_string_free);
    return {result.data, result.length};
}

struct Free {
    void operator()(flowexpr_context *context) const { flowexpr_context_free(context); }
    void operator()(flowexpr_host *host) const { flowexpr_host_free(host); }
    void operator()(flowexpr_run *run) const { flowexpr_run_free(run); }
};

}  // namespace detail

// A filter gets its input as JSON and its arguments as a JSON array. It gives JSON, or nothing for a missing value.
// An exception fails the evaluation. Its text may quote the data, so only that of a `FilterError` is passed on.
using Filter = std::function<std::optional<std::string>(std::string_view input, std::string_view args)>;

struct FilterError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

// A host's own filters, ops and limits. What is compiled with it keeps its own copy.
class Host {
public:
    explicit Host(const std::string &profile = "")
        : handle_(detail::call<flowexpr_host *>(flowexpr_host_new, detail::unless_empty(profile))) {}

    void add_op(const std::string &op) { detail::raise_if(flowexpr_host_add_op(handle_.get(), detail::whole(op))); }
    void set_limits(const std::string &limits) {
        detail::raise_if(flowexpr_host_set_limits(handle_.get(), detail::whole(limits)));
    }
    void set_files(const std::string &files) {
        detail::raise_if(flowexpr_host_set_files(handle_.get(), detail::whole(files)));
    }
    void add_filter(const std::string &name, const std::string &signature, Filter filter) {
        const char *whole_name = detail::whole(name), *whole_signature = detail::whole(signature);
        detail::raise_if(flowexpr_host_add_filter(handle_.get(), whole_name, whole_signature, call_filter,
                                                  new Filter(std::move(filter)), release_filter));
    }

    const flowexpr_host *get() const {
        // To C a null host is no host, so its limits and secrets would silently be lost.
        if (!handle_) throw std::invalid_argument("this Host has been moved from");
        return handle_.get();
    }

private:
    static void call_filter(void *filter, const char *input, const char *args, flowexpr_reply *reply) noexcept {
        try {
            const auto value = (*static_cast<Filter *>(filter))(input, args);
            if (value) flowexpr_reply_value(reply, value->data(), value->size());
        } catch (const FilterError &error) {
            flowexpr_reply_error(reply, error.what());
        } catch (...) {
            flowexpr_reply_error(reply, "the filter threw an exception");
        }
    }
    static void release_filter(void *filter) noexcept { delete static_cast<Filter *>(filter); }

    std::unique_ptr<flowexpr_host, detail::Free> handle_;
};

// A prepared context. A copy takes constant time, and changes independently.
class Context {
public:
    Context() : Context("{}") {}
    explicit Context(std::string_view json)
        : handle_(detail::call<flowexpr_context *>(flowexpr_context_new, detail::start(json), json.size())) {}
    Context(const Context &other) : handle_(detail::call<flowexpr_context *>(flowexpr_context_clone, other.get())) {}
    Context(Context &&) = default;
    Context &operator=(const Context &other) { return *this = Context(other); }
    Context &operator=(Context &&) = default;

    void set(std::initializer_list<std::string> path, std::string_view json) { set(std::vector(path), json); }
    void set(const std::vector<std::string> &path, std::string_view json) {
        std::vector<const char *> keys;
        for (const auto &key : path) keys.push_back(detail::whole(key));
        keys.push_back(nullptr);  // So that even an empty path has an address.
        detail::raise_if(flowexpr_context_set(handle_.get(), keys.data(), path.size(), detail::start(json), json.size()));
    }

    std::string json() const { return detail::text(flowexpr_context_json, get()); }

    const flowexpr_context *get() const { return handle_.get(); }

private:
    friend class Run;
    explicit Context(std::unique_ptr<flowexpr_context, detail::Free> handle) : handle_(std::move(handle)) {}

    std::unique_ptr<flowexpr_context, detail::Free> handle_;
};

// A compiled source. Copies share it, and so can threads.
class Program {
public:
    explicit Program(std::string_view source, const std::string &mode = "expr", const std::string &options = "")
        : handle_(detail::call<flowexpr_program *>(flowexpr_compile, detail::start(source), source.size(),
                                                   detail::whole(mode), detail::unless_empty(options)),
                  flowexpr_program_free) {}
    Program(const Host &host, std::string_view source, const std::string &mode = "expr", const std::string &options = "")
        : handle_(detail::call<flowexpr_program *>(flowexpr_host_compile, host.get(), detail::start(source), source.size(),
                                                   detail::whole(mode), detail::unless_empty(options)),
                  flowexpr_program_free) {}

    bool test(const Context &context) const { return detail::call<bool>(flowexpr_test, get(), context.get()); }
    bool test(std::string_view json) const {
        return detail::call<bool>(flowexpr_test_json, get(), detail::start(json), json.size());
    }

    std::string eval(const Context &context, Fuel *fuel = nullptr) const {
        return detail::text(flowexpr_eval, get(), context.get(), fuel);
    }
    std::string eval(std::string_view json, Fuel *fuel = nullptr) const {
        return detail::text(flowexpr_eval_json, get(), detail::start(json), json.size(), fuel);
    }

    std::string explain(const Context &context, const std::string &secrets = "", const std::string &format = "text") const {
        return detail::text(flowexpr_explain, get(), context.get(), detail::unless_empty(secrets), detail::whole(format));
    }

    std::string describe() const { return detail::text(flowexpr_program_describe, get()); }

    const flowexpr_program *get() const { return handle_.get(); }

private:
    std::shared_ptr<flowexpr_program> handle_;
};

// Work for the host. It may outlive its run, and go to another thread.
class Task {
public:
    std::string id() const { return part(flowexpr_task_id); }
    std::string step() const { return part(flowexpr_task_step); }
    std::string op() const { return flowexpr_task_op(get()); }
    std::string params() const { return detail::text(flowexpr_task_params, get()); }
    std::string output_schema() const { return detail::text(flowexpr_task_output_schema, get()); }
    std::chrono::duration<double> delay() const { return std::chrono::duration<double>(flowexpr_task_delay(get())); }

    const flowexpr_task *get() const { return handle_.get(); }

private:
    friend class Run;
    explicit Task(std::shared_ptr<const flowexpr_task> handle) : handle_(std::move(handle)) {}

    template <class Function>
    std::string part(Function function) const {
        size_t length;
        const char *start = function(get(), &length);
        return {start, length};
    }

    std::shared_ptr<const flowexpr_task> handle_;
};

// A run in progress. Any thread may use it.
class Run {
public:
    std::vector<Task> take_ready() {
        const std::shared_ptr<flowexpr_tasks> all(detail::call<flowexpr_tasks *>(flowexpr_run_take_ready, get()),
                                                  flowexpr_tasks_free);
        std::vector<Task> tasks;
        while (const flowexpr_task *task = flowexpr_tasks_at(all.get(), tasks.size())) tasks.push_back(Task({all, task}));
        return tasks;
    }

    void finish(std::string_view id, std::string_view output) {
        detail::raise_if(flowexpr_run_finish(get(), detail::start(id), id.size(), detail::start(output), output.size()));
    }
    void fail(std::string_view id, std::string_view reason) {
        detail::raise_if(flowexpr_run_fail(get(), detail::start(id), id.size(), detail::start(reason), reason.size()));
    }
    bool cancel() { return detail::call<bool>(flowexpr_run_cancel, get()); }

    std::string take_journal() { return detail::text(flowexpr_run_take_journal, get()); }
    size_t cut_short_line() const { return detail::call<size_t>(flowexpr_run_cut_short_line, get()); }

    std::string status() const { return detail::text(flowexpr_run_status, get()); }
    std::string output() const { return detail::text(flowexpr_run_output, get()); }
    std::string error() const { return detail::text(flowexpr_run_error, get()); }
    std::string report() const { return detail::text(flowexpr_run_report, get()); }
    Context context() const {
        using Handle = std::unique_ptr<flowexpr_context, detail::Free>;
        return Context(Handle(detail::call<flowexpr_context *>(flowexpr_run_context, get())));
    }

    const flowexpr_run *get() const { return handle_.get(); }

private:
    friend class Workflow;
    explicit Run(flowexpr_run *handle) : handle_(handle) {}

    std::unique_ptr<flowexpr_run, detail::Free> handle_;
};

// A checked and compiled workflow file. Copies share it, and so can threads.
class Workflow {
public:
    explicit Workflow(std::string_view file, const std::string &dialect = "") : Workflow(Host(), file, dialect) {}
    Workflow(const Host &host, std::string_view file, const std::string &dialect = "")
        : handle_(detail::call<flowexpr_workflow *>(flowexpr_workflow_compile, detail::start(file), file.size(),
                                                    detail::unless_empty(dialect), host.get()),
                  flowexpr_workflow_free) {}

    Run start(const std::string &options = "") const {
        return Run(detail::call<flowexpr_run *>(flowexpr_run_start, get(), detail::unless_empty(options)));
    }
    Run resume(std::string_view journal, const std::string &options = "") const {
        return Run(detail::call<flowexpr_run *>(flowexpr_run_resume, get(), detail::start(journal), journal.size(),
                                                detail::unless_empty(options)));
    }

    std::string hash() const { return detail::text(flowexpr_workflow_hash, get()); }
    std::string describe() const { return detail::text(flowexpr_workflow_describe, get()); }

    const flowexpr_workflow *get() const { return handle_.get(); }

private:
    std::shared_ptr<flowexpr_workflow> handle_;
};

inline std::string convert(std::string_view json, const std::string &type) {
    return detail::text(flowexpr_convert, detail::start(json), json.size(), detail::whole(type));
}

inline std::string check(std::string_view file, const std::string &dialect = "", const std::string &host = "") {
    return detail::text(flowexpr_check, detail::start(file), file.size(), detail::unless_empty(dialect),
                        detail::unless_empty(host));
}

inline std::string check(const Host &host, std::string_view file, const std::string &dialect = "") {
    return detail::text(flowexpr_host_check, host.get(), detail::start(file), file.size(), detail::unless_empty(dialect));
}

inline std::string reference(const std::string &options = "") {
    return detail::text(flowexpr_reference, static_cast<const flowexpr_host *>(nullptr), detail::unless_empty(options));
}

inline std::string reference(const Host &host, const std::string &options = "") {
    return detail::text(flowexpr_reference, host.get(), detail::unless_empty(options));
}

}  // namespace flowexpr

#endif
