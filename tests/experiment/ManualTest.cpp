// The manual's tables of settings come from the catalogues. To rewrite them: STRATA_UPDATE_MANUAL=1 ManualTest

#include "core/Files.h"
#include "experiment/Training.h"
#include "layers/Catalogue.h"
#include "support/Support.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

using namespace strata;
using namespace strata::test;

namespace {

std::string rowOf(const Setting& setting)
{
    const std::string initial = formatValue(setting.initial);
    const std::string shown = setting.required ? "required" : initial.empty() ? "none" : "`" + initial + "`";
    const std::string choices =
        setting.choices.empty() ? "" : fmt::format(" One of `{}`.", fmt::join(setting.choices, "`, `"));
    return fmt::format("`{}` | {} | {}{} |\n", setting.key, shown, setting.help, choices);
}

/// The settings in `shared` are described once, in the page's own words.
std::string tableOf(const std::vector<Schema>& schemas, const std::set<std::string>& shared)
{
    std::string table = "| Type | Setting | Default | Meaning |\n|---|---|---|---|\n";
    for (const Schema& schema : schemas) {
        table += fmt::format("| `{}` | | | {} |\n", schema.type, schema.help);
        for (const Setting& setting : schema.settings) {
            if (!shared.contains(setting.key))
                table += "| | " + rowOf(setting);
        }
    }
    return table;
}

bool pageHolds(const std::string& page, const std::string& name, const std::string& table)
{
    const std::filesystem::path file = sourcePath("docs/" + page);
    const std::string opening = fmt::format("<!-- {}, from the catalogue -->\n", name);
    std::string text = readFile(file);
    const std::size_t begin = text.find(opening);
    const std::size_t end = text.find("<!-- end -->", begin);
    if (end == std::string::npos)
        return false;
    if (qEnvironmentVariableIsSet("STRATA_UPDATE_MANUAL"))
        writeFileAtomically(file, text.replace(begin, end - begin, opening + table));
    return text.find(opening + table + "<!-- end -->") != std::string::npos;
}

} // namespace

class ManualTest : public QObject {
    Q_OBJECT

private slots:
    void listsEveryLayer()
    {
        std::vector<Schema> layers(layerCatalogue().size());
        std::ranges::transform(layerCatalogue(), layers.begin(), &LayerType::schema);
        QVERIFY(
            pageHolds("layers.md", "layers", tableOf(layers, {"from", "frozen", "restore", "rate_scale", "shares"})));
    }

    void listsEveryTrainingSetting()
    {
        std::string table = "| Setting | Default | Meaning |\n|---|---|---|\n";
        for (const Setting& setting : trainingSchema().settings)
            table += "| " + rowOf(setting);
        QVERIFY(pageHolds("training.md", "settings", table));
        QVERIFY(pageHolds("training.md", "optimizers", tableOf(optimizerCatalogue(), {"weight_decay"})));
        QVERIFY(pageHolds("training.md", "schedules", tableOf(scheduleCatalogue(), {"warmup"})));
    }
};

STRATA_TEST(ManualTest)
#include "ManualTest.moc"
