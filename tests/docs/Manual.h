#pragma once

#include <QStringList>

/// The manual's pages, taken apart for testing.
namespace strata::test {

/// Relative to the project: "README.md", "docs/data.md", ...
QStringList manualPages();
QString pageText(const QString& page);

/// The words of each line in a code block that calls strata-cli, which may come after mpirun or srun.
QList<QStringList> commandLines(const QString& text);
/// The ```json blocks.
QStringList jsonBlocks(const QString& text);
/// The targets of links and pictures, but not those on the web.
QStringList localLinks(const QString& text);
/// The headings, as links name them: "ending-early".
QStringList anchors(const QString& text);

} // namespace strata::test
