#include "samples/FileFilters.h"

#include "data/formats/SampleFile.h"
#include "data/sources/SourceFormats.h"

#include <QCoreApplication>

namespace strata {
namespace {

template <typename Format>
QStringList nameFiltersOf(const std::vector<Format>& formats)
{
    QStringList filters{QCoreApplication::translate("FileFilters", "All files (*)")};
    for (const Format& format : formats) {
        QStringList patterns;
        for (const std::string_view ending : format.endings)
            patterns << QString::fromStdString('*' + std::string(ending));
        if (!patterns.isEmpty())
            filters << QString("%1 (%2)").arg(QString::fromStdString(std::string(format.title)), patterns.join(' '));
    }
    return filters;
}

} // namespace

QStringList sourceFileFilters()
{
    return nameFiltersOf(data::sourceFormats());
}

QStringList predictionFileFilters()
{
    return nameFiltersOf(data::sampleFormats()) + sourceFileFilters().mid(1);
}

} // namespace strata
