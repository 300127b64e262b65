// Times keystrokes in a layer's field, from the key to the repainted page, in the largest templates with every block
// open.

#include "common/SettingsForm.h"
#include "common/Theme.h"
#include "editor/ModelPage.h"
#include "editor/StackView.h"
#include "editor/TemplateGallery.h"
#include "session/Document.h"

#include <QApplication>
#include <QElapsedTimer>
#include <QTest>

#include <fmt/core.h>

#include <algorithm>

using namespace strata;

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    Theme::instance().apply(Theme::Mode::Light);
    for (const char* name : {"resnet164", "resnet-50", "mobilenet"}) {
        Document document;
        document.reset(loadTemplate(QString(":/templates/%1.json").arg(name)));
        ModelPage page(&document);
        page.resize(1090, 590);
        page.show();
        auto* stack = page.findChild<StackView*>();
        stack->setAllFolded(false);
        stack->selectLayers({{static_cast<int>(document.experiment().model.layers.size()) - 1}});
        QWidget* units = page.findChild<SettingsForm*>()->field("units");
        units->setFocus();
        QTest::qWait(200);

        std::vector<double> milliseconds;
        for (int stroke = 0; stroke < 100; ++stroke) {
            QElapsedTimer timer;
            timer.start();
            QTest::keyClick(units, Qt::Key_Up);
            QApplication::processEvents();
            milliseconds.push_back(static_cast<double>(timer.nsecsElapsed()) / 1e6);
        }
        if (!document.isModified())
            qFatal("The keys changed nothing.");
        std::ranges::sort(milliseconds);
        fmt::print("{}: {} rows, median {:.1f} ms, longest {:.1f} ms\n", name, stack->diagram().rows.size(),
                   milliseconds[milliseconds.size() / 2], milliseconds.back());
    }
}
