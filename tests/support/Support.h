#pragma once

#include <QTemporaryDir>
#include <QTest>

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>

namespace strata::test {

/// A file of the project, such as "resources/templates/mlp.json".
std::filesystem::path sourcePath(const std::string& relative);

/// Public data that is not part of the project, in ../shared/data. Tests skip where it is absent.
std::filesystem::path publicData(const std::string& relative);

/// The message of the InputError that `action` throws, or "no error".
std::string inputErrorOf(const std::function<void()>& action);

/// A folder that is removed with everything in it when the test ends.
class Scratch {
public:
    std::filesystem::path path() const { return m_folder.path().toStdString(); }
    std::filesystem::path operator/(const std::string& name) const { return path() / name; }

    /// Writes a file, making its folders, and returns its path.
    std::filesystem::path write(const std::string& name, std::string_view bytes) const;

private:
    QTemporaryDir m_folder;
};

/// The tests that this program holds, by name.
std::map<std::string, std::unique_ptr<QObject> (*)()>& listedTests();

} // namespace strata::test

/// Lists a Qt Test class in its program, where QTEST_MAIN would make it a program of its own.
#define STRATA_TEST(Class)                                                                                             \
    static const auto listed##Class = strata::test::listedTests().emplace(                                             \
        #Class, []() -> std::unique_ptr<QObject> { return std::make_unique<Class>(); });

#define SKIP_WITHOUT(path)                                                                                             \
    if (!std::filesystem::exists(path))                                                                                \
    QSKIP("The public data for this test is not here.")

#define VERIFY_CONTAINS(text, part)                                                                                    \
    do {                                                                                                               \
        const std::string whole{std::string_view(text)};                                                               \
        QVERIFY2(whole.find(part) != std::string::npos, whole.c_str());                                                \
    } while (false)

#define VERIFY_NEAR(actual, expected, tolerance)                                                                       \
    do {                                                                                                               \
        const double got = (actual);                                                                                   \
        const double wanted = (expected);                                                                              \
        QVERIFY2(std::abs(got - wanted) <= (tolerance),                                                                \
                 qPrintable(QString("%1 is not %2").arg(got, 0, 'g', 9).arg(wanted, 0, 'g', 9)));                      \
    } while (false)
