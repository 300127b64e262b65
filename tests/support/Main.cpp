#include "support/Support.h"

#if defined(QT_WIDGETS_LIB)
#include <QApplication>
using Application = QApplication;
#else
using Application = QCoreApplication;
#endif

#include <cstdio>

/// The first argument names a test, and the rest go to Qt Test.
int main(int argc, char** argv)
{
    const auto& tests = strata::test::listedTests();
    if (argc < 2 || !tests.contains(argv[1])) {
        std::fputs("Name one of these tests, and then any of its functions:\n", stderr);
        for (const auto& [name, make] : tests)
            std::fprintf(stderr, "  %s\n", name.c_str());
        return 2;
    }
    const auto make = tests.at(argv[1]);

    // The test takes the program's place among the arguments, and so has settings and folders under its own name.
    --argc;
    Application::setAttribute(Qt::AA_Use96Dpi);
    const Application application(argc, argv + 1);
    return QTest::qExec(make().get(), argc, argv + 1);
}
