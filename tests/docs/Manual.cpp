#include "Manual.h"

#include "core/Files.h"
#include "support/Support.h"

#include <QDir>
#include <QRegularExpression>

namespace strata::test {
namespace {

QStringList captures(const QString& text, const QString& pattern)
{
    QStringList found;
    for (const QRegularExpressionMatch& match :
         QRegularExpression(pattern, QRegularExpression::MultilineOption).globalMatch(text))
        found << match.captured(1);
    return found;
}

QStringList shellWords(const QString& line)
{
    QStringList words = captures(line.section(" #", 0, 0), R"(((?:'[^']*'|[^\s'])+))");
    return words.replaceInStrings("'", "");
}

} // namespace

QStringList manualPages()
{
    QStringList pages{"README.md"};
    for (const QString& name : QDir(sourcePath("docs").c_str()).entryList({"*.md"}))
        pages << "docs/" + name;
    return pages;
}

QString pageText(const QString& page)
{
    return QString::fromStdString(readFile(sourcePath(page.toStdString())));
}

QList<QStringList> commandLines(const QString& text)
{
    const QString joined = QString(text).replace("\\\n", " ");
    QList<QStringList> lines;
    for (const QString& line :
         captures(joined, R"(^ *(?:\$ )?(?:build/bin/)?((?:(?:mpirun|srun) .*?)?strata-cli .*)$)"))
        lines << shellWords(line);
    return lines;
}

QStringList jsonBlocks(const QString& text)
{
    return captures(text, "^```json\n([^`]*)^```");
}

QStringList localLinks(const QString& text)
{
    return captures(text, R"(\]\((?!https?:)([^)\s]+)\))");
}

QStringList anchors(const QString& text)
{
    QStringList names;
    for (const QString& heading : captures(text, "^#+ (.*)$"))
        names << heading.toLower().remove(QRegularExpression("[^\\w\\- ]")).replace(' ', '-');
    return names;
}

} // namespace strata::test
