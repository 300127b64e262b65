#include "session/Correcting.h"

#include "session/Document.h"

#include <QCoreApplication>
#include <QFileInfo>
#include <QRegularExpression>
#include <QStandardPaths>

#include <algorithm>

namespace strata {

bool hasDataOf(const Document& document, const Experiment& experiment)
{
    const auto pathsOf = [](const Experiment& owner) {
        std::vector<std::filesystem::path> paths;
        paths.reserve(owner.data.train.paths.size());
        for (const std::string& path : owner.data.train.paths)
            paths.push_back(owner.resolve(path) / "");
        return paths;
    };
    return !experiment.data.train.paths.empty() && pathsOf(document.experiment()) == pathsOf(experiment);
}

Correction currentCorrection(const Document& document, const Correction& named)
{
    const Experiment& experiment = document.experiment();
    const std::filesystem::path file = named.isAdded ? experiment.resolve(named.sample).lexically_normal() : "";
    const std::string name = file.filename();
    for (const Correction& correction : experiment.data.corrections) {
        const bool isSameFile = named.isAdded && correction.isAdded && correction.sample.ends_with(name) &&
                                experiment.resolve(correction.sample).lexically_normal() == file;
        if (isSameFile || correction.concerns(named))
            return correction;
    }
    return {.sample = named.sample, .id = named.id, .was = named.was, .isAdded = named.isAdded};
}

QString describeCorrection(const Correction& correction)
{
    const auto tr = [](const char* text) { return QCoreApplication::translate("Correcting", text); };
    if (correction.isExcluded)
        return tr("excluded");
    if (!correction.mask.empty())
        return correction.isAdded ? tr("added") : tr("new mask");
    return correction.label ? (correction.isAdded ? "+ " : "→ ") + QString::fromStdString(*correction.label)
                            : QString();
}

void applyCorrections(Document& document, const QString& description, const Corrections& corrections)
{
    Experiment experiment = document.experiment();
    // So that they can move together with the experiment.
    const auto makeRelative = [&](std::string& path) {
        const std::filesystem::path within = std::filesystem::path(path).lexically_relative(experiment.folder);
        if (!document.filePath().isEmpty() && !within.empty() && *within.begin() != "..")
            path = within;
    };
    for (Correction correction : corrections) {
        const auto isSame = [&](const Correction& other) { return other.concerns(correction); };
        makeRelative(correction.mask);
        if (correction.isAdded && std::ranges::none_of(experiment.data.corrections, isSame))
            makeRelative(correction.sample);
        correct(experiment.data.corrections, std::move(correction));
    }
    document.edit(description, std::move(experiment));
}

std::filesystem::path newMaskFile(const Document& document, const Correction& correction, const std::string& ending)
{
    const QString shared =
        QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/strata/corrections";
    const std::filesystem::path folder =
        document.filePath().isEmpty()
            ? std::filesystem::path(shared.toStdString())
            : std::filesystem::path(document.filePath().toStdString()).replace_extension(".corrections");
    std::filesystem::create_directories(folder);
    static const QRegularExpression unsafe(R"([^\w-]+)", QRegularExpression::UseUnicodePropertiesOption);
    const QString stem = QFileInfo(QString::fromStdString(correction.sample)).baseName().replace(unsafe, "_").left(60);
    for (int version = 1;; ++version) {
        if (auto file = folder / (stem.toStdString() + '-' + std::to_string(version) + ending);
            !std::filesystem::exists(file))
            return file;
    }
}

} // namespace strata
