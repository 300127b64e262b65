#include "common/UnsetWords.h"

#include <QCoreApplication>

#include <map>
#include <set>

namespace strata {

QString unsetWords(const Setting& setting)
{
    const auto tr = [](const char* text) { return QCoreApplication::translate("UnsetWords", text); };
    static const std::map<std::string, const char*> own{{"epochs", "no limit"},
                                                        {"steps", "no limit"},
                                                        {"patience", "never ends early"},
                                                        {"init", "random weights"},
                                                        {"validate_every", "each epoch"},
                                                        {"checkpoint_every", "each epoch"},
                                                        {"class_weights", "equal"},
                                                        {"stride", "its size"},
                                                        {"views", "always new"},
                                                        {"patches", "1"},
                                                        {"foreground", "a third"},
                                                        {"share", "0.1"},
                                                        {"where", "all rows"},
                                                        {"split", "all"},
                                                        {"root", "beside the list"},
                                                        {"classes", "sorted"},
                                                        {"column", "dealt by class"},
                                                        {"count", "2000"}};
    static const std::set<std::string> found{
        "white", "orientation", "spacing", "direction", "group",    "palette",     "alphabet",  "labels",       "masks",
        "x",     "y",           "window",  "horizon",   "encoding", "time_format", "time_step", "channel_files"};
    if (own.contains(setting.key))
        return tr(own.at(setting.key));
    const bool namesColumns = setting.key.ends_with("_column") || setting.key.ends_with("_columns");
    return found.contains(setting.key) || namesColumns ? tr("from the data") : tr("none");
}

} // namespace strata
