#include "session/FieldNames.h"

#include "experiment/Experiment.h"

#include <QCoreApplication>
#include <QRegularExpression>

#include <map>

namespace strata {
namespace {

struct NamedField {
    QString label;
    QString page;
};

const std::map<QString, NamedField>& namedFields()
{
    static const std::map<QString, NamedField> fields = [] {
        std::map<QString, NamedField> all{{"data.train", {"Training", "Data"}},
                                          {"data.validation", {"Validation", "Data"}},
                                          {"data.test", {"Test", "Data"}},
                                          {"data.scale", {"Scale", "Data"}},
                                          {"data.target_scale", {"Target scale", "Data"}},
                                          {"data.classes", {"Classes", "Data"}},
                                          {"data.alphabet", {"Alphabet", "Data"}},
                                          {"data.augment", {"Augmentation", "Data"}},
                                          {"data.folds", {"Use folds", "Data"}},
                                          {"data.watch", {"Watched subsets", "Data"}},
                                          {"data.corrections", {"Corrections", "Data"}},
                                          {"training.optimizer", {"Optimizer", "Train"}},
                                          {"training.learning_rate", {"Learning rate", "Train"}},
                                          {"model.input", {"Input", "Model"}}};
        const auto add = [&](const Schema& schema, const QString& pattern, const char* page) {
            for (const Setting& setting : schema.settings)
                all[pattern.arg(setting.key.c_str())] = {QString::fromStdString(setting.label), page};
        };
        add(dataSchema(), "data.%1", "Data");
        add(foldsSchema(), "data.folds.%1", "Data");
        add(Training().settings.schema(), "training.%1", "Train");
        // Without its underscore, an option's name could as well be the user's own word for a class.
        for (const Setting& setting : sourceSchema().settings) {
            if (setting.key.find('_') != std::string::npos)
                all[QString("\"%1\"").arg(setting.key.c_str())] = {QString::fromStdString(setting.label), "Data"};
        }
        return all;
    }();
    return fields;
}

/// A key that is no part of a path.
QRegularExpressionMatchIterator keysIn(const QString& message)
{
    static const QRegularExpression key(
        R"((?<![\w/.“"-])(data|training|model)(\.[a-z_]+)+(?![\w/-])|"[a-z]+_[a-z_]+")");
    return key.globalMatch(message);
}

} // namespace

QString withFieldNames(const QString& message)
{
    QString worded;
    qsizetype done = 0;
    for (const QRegularExpressionMatch& match : keysIn(message)) {
        const auto found = namedFields().find(match.captured());
        if (found == namedFields().end())
            continue;
        const char* pattern =
            match.captured().startsWith('"') ? "“%1” (under Options on the %2 page)" : "“%1” (on the %2 page)";
        worded += message.sliced(done, match.capturedStart() - done) +
                  QCoreApplication::translate("FieldNames", pattern).arg(found->second.label, found->second.page);
        done = match.capturedEnd();
    }
    return worded + message.sliced(done);
}

QString pageToMend(const QString& message)
{
    for (const QRegularExpressionMatch& match : keysIn(message)) {
        if (const auto found = namedFields().find(match.captured()); found != namedFields().end())
            return found->second.page;
    }
    return {};
}

} // namespace strata
