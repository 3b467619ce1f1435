// flowexpr for C++17: handles that free themselves, and exceptions. flowexpr.h describes each operation.

#ifndef FLOWEXPR_HPP
#define FLOWEXPR_HPP

#include <memory>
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
};

}  // namespace detail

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

    const flowexpr_context *get() const { return handle_.get(); }

private:
    std::unique_ptr<flowexpr_context, detail::Free> handle_;
};

// A compiled source. Copies share it, and so can threads.
class Program {
public:
    explicit Program(std::string_view source, const std::string &mode = "expr", const std::string &options = "")
        : handle_(detail::call<flowexpr_program *>(flowexpr_compile, detail::start(source), source.size(),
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

    std::string describe() const { return detail::text(flowexpr_program_describe, get()); }

    const flowexpr_program *get() const { return handle_.get(); }

private:
    std::shared_ptr<flowexpr_program> handle_;
};

inline std::string convert(std::string_view json, const std::string &type) {
    return detail::text(flowexpr_convert, detail::start(json), json.size(), detail::whole(type));
}

inline std::string check(std::string_view file, const std::string &dialect = "", const std::string &host = "") {
    return detail::text(flowexpr_check, detail::start(file), file.size(), detail::unless_empty(dialect),
                        detail::unless_empty(host));
}

}  // namespace flowexpr

#endif
