// What flowexpr.hpp adds: copies, moves and exceptions.

#include <cassert>
#include <optional>

#include <flowexpr.hpp>

using flowexpr::Context;
using flowexpr::Program;

template <class Exception = flowexpr::Error, class Work>
static std::optional<Exception> thrown(Work work) {
    try {
        work();
        return std::nullopt;
    } catch (const Exception &error) {
        return error;
    }
}

int main() {
    Program sum("0");
    sum = Program("a.n + 1");
    const Program shared = sum;

    Context first(R"({"a": {"n": 1}})"), second = first, third;
    second.set({"a", "n"}, "2");
    third = second;
    third.set(std::vector<std::string>{"a", "n"}, "3");
    assert(shared.eval(first) == "2" && shared.eval(second) == "3" && shared.eval(third) == "4");
    third = std::move(first);
    assert(sum.eval(third) == "2");
    assert(thrown([&] { sum.eval(first); }).value().kind() == "argument");

    flowexpr::Fuel plenty, little(1);
    assert(sum.eval(R"({"a": {"n": 5}})", &plenty) == "6" && plenty.burned > 1);
    assert(thrown([&] { sum.eval(third, &little); }).value().kind() == "fuel");

    const auto error = thrown([] { Program("1 | uper"); }).value();
    assert(std::string(error.what()).find("`uper`") != std::string::npos);
    assert(error.json().find(R"("phase":"check")") != std::string::npos);
    assert(error.report().find("^^^^") != std::string::npos);

    assert(Program(std::string_view(), "condition", R"({"dialect": "lemonade"})").test("{}"));
    assert(thrown([&] { third.set({}, "1"); }).value().kind() == "type");
    assert(thrown<std::invalid_argument>([&] { third.set({std::string("a\0b", 3)}, "1"); }));
    assert(sum.describe().find(R"("reads":["a.n"])") != std::string::npos);
    assert(flowexpr::convert(R"("90m")", "duration") == R"("1h30m")");
    assert(flowexpr::check("flow: 1\nsteps: [{id: a}]") == "[]");
}
