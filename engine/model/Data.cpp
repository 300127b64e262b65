#include "model/Data.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace strata {
namespace {

using Words = std::vector<std::string>;

constexpr Range notNegative{.low = 0};
constexpr Range positive{.low = 0, .excludesLow = true};

Setting optional(SettingKind kind, std::string key, std::string label, std::string help, Value initial = {},
                 Range range = {})
{
    return {.key = std::move(key),
            .label = std::move(label),
            .help = std::move(help),
            .kind = kind,
            .initial = std::move(initial),
            .range = range};
}

Setting required(SettingKind kind, std::string key, std::string label, std::string help, Value initial,
                 Range range = {})
{
    Setting setting = optional(kind, std::move(key), std::move(label), std::move(help), std::move(initial), range);
    setting.required = true;
    return setting;
}

/// The first choice is the default.
Setting choice(std::string key, std::string label, std::string help, Words choices)
{
    Setting setting = optional(SettingKind::Choice, std::move(key), std::move(label), std::move(help), choices.front());
    setting.choices = std::move(choices);
    return setting;
}

Setting unset(Setting setting)
{
    setting.initial = {};
    return setting;
}

Words numberTypes(std::string first)
{
    Words types{"float32", "float64", "float16", "uint8", "int8", "uint16", "int16", "uint32", "int32", "int64"};
    std::erase(types, first);
    types.insert(types.begin(), std::move(first));
    return types;
}

void checkPair(const Settings& settings, const std::string& place, const char* key, std::vector<DataProblem>& problems)
{
    if (!settings.schema().find(key))
        return;
    const std::vector<double> pair = settings.numbers(key);
    if (pair.size() != 2 || pair[0] > pair[1] || (pair[0] == pair[1] && settings.type() == "window"))
        problems.push_back({place + "." + key, "Give two numbers, the lower one first."});
}

void checkSource(const Source& source, const std::string& place, std::vector<DataProblem>& problems)
{
    if (source.isSynthetic() && !source.paths.empty())
        problems.push_back({place, R"(Give "path" or "synthetic", not both.)"});
    if (!source.isGiven() && source != Source{})
        problems.push_back({place, R"(It has options but no "path".)"});
}

void checkNames(const Data& data, std::vector<DataProblem>& problems)
{
    std::set<std::string> classes;
    for (const std::string& name : data.classes) {
        if (!classes.insert(name).second)
            problems.push_back({"classes", fmt::format(R"("{}" is listed twice.)", name)});
    }
    std::set<std::string> taken{"train", "validation", "validation_average", "test", "speed", "learning_rate"};
    for (std::size_t at = 0; at < data.watch.size(); ++at) {
        const std::string& name = data.watch[at].text("name");
        const std::string place = fmt::format("watch[{}].name", at);
        if (name.empty() || name.find_first_of(",/\"\r\n") != std::string::npos)
            problems.push_back({place, "Give a name without commas, slashes or quotes: it names metrics."});
        else if (!taken.insert(name).second)
            problems.push_back({place, fmt::format(R"(The name "{}" is taken.)", name)});
    }
}

} // namespace

const Schema& sourceSchema()
{
    using enum SettingKind;
    static const Schema schema{
        "source",
        "Source",
        "Where a split's samples come from.",
        {choice("format", "Format", "Found from the content, unless it is given.",
                {"auto", "folder", "manifest", "table", "idx", "cifar10", "cifar100", "npy", "npz", "records"}),
         unset(choice("split", "Split", "Which one to take from a source that has splits of its own.",
                      {"train", "validation", "test"})),
         optional(Text, "where", "Only rows where", "A filter on columns, such as: label == 1 and augmented == 0."),

         optional(Text, "path_column", "Path column", "The column that names each file, by name or by number from 1."),
         optional(Text, "label_column", "Label column", "The column that holds the class or the text."),
         optional(Texts, "target_columns", "Target columns", "The columns of numbers to predict."),
         optional(Texts, "feature_columns", "Feature columns", "The columns that a table feeds to the network."),
         optional(Path, "root", "Root folder", "Where the listed paths start, if not in the manifest's folder."),
         choice("delimiter", "Delimiter", "What parts the fields.",
                {"auto", "comma", "semicolon", "tab", "space", "pipe"}),
         choice("header", "Header row", "Whether a row names the columns.", {"auto", "yes", "no"}),
         choice("decimal", "Decimal mark", "Whether a half is 0.5 or 0,5.", {"auto", "point", "comma"}),
         optional(Text, "encoding", "Encoding", "Of a file that is not Unicode: windows-1251, shift_jis, gbk, ..."),

         optional(Path, "labels", "Labels file", "The labels of an IDX or .npy file, if they are not found beside it."),
         optional(Text, "x", "Samples array", "The name of the samples in an .npz file."),
         optional(Text, "y", "Labels array", "The name of the labels in an .npz file."),
         optional(Flag, "channels_first", "Channels first", "The channel axis is stored first, as in PyTorch.", false),
         optional(Flag, "coarse", "Coarse labels", "CIFAR-100's 20 superclasses in place of its 100 classes.", false),

         optional(Sizes, "shape", "Sample shape", "The shape of a record's values.", {}, {.low = 1}),
         choice("value_type", "Value type", "The type of a record's values.", numberTypes("float32")),
         optional(Integer, "label_fields", "Label fields", "How many numbers come before a record's values.",
                  std::int64_t{1}, {.low = 0, .high = 65536}),
         choice("label_type", "Label type", "The type of the label fields.", numberTypes("float32")),
         choice("byte_order", "Byte order", "Of labels and values.", {"little", "big"}),
         optional(Integer, "header_bytes", "Header bytes", "Bytes to skip at the start of the file.", std::int64_t{0},
                  notNegative),
         optional(Path, "index", "Index", "A CSV file with a row for each sample: labels, folds, groups and so on."),

         unset(choice("synthetic", "Synthetic data", "Generated samples that fit the model, in place of a path.",
                      {"text_lines", "blobs"})),
         optional(Integer, "count", "Samples", "How many samples to generate.", std::int64_t{2000},
                  {.low = 1, .high = 10'000'000})}};
    return schema;
}

std::vector<std::string> sourceKeys(std::string_view format)
{
    static const std::map<std::string_view, Words> keys{
        {"folder", {"split"}},
        {"manifest",
         {"path_column", "label_column", "target_columns", "root", "where", "delimiter", "header", "decimal",
          "encoding"}},
        {"table",
         {"label_column", "target_columns", "feature_columns", "where", "delimiter", "header", "decimal", "encoding"}},
        {"idx", {"labels", "index", "where"}},
        {"cifar10", {"split", "where"}},
        {"cifar100", {"coarse", "split", "where"}},
        {"npy", {"labels", "channels_first", "index", "where"}},
        {"npz", {"x", "y", "split", "channels_first", "index", "where"}},
        {"records",
         {"shape", "value_type", "label_fields", "label_type", "byte_order", "header_bytes", "channels_first", "index",
          "label_column", "where"}},
        {"synthetic", {"synthetic", "count"}}};
    const auto found = keys.find(format);
    return found == keys.end() ? Words{} : found->second;
}

const Schema& dataSchema()
{
    static const Schema schema{
        "data",
        "Data",
        "How samples reach the network.",
        {choice("fit", "Fit", "How a sample of another size reaches the input. Text lines take pad or mirror.",
                {"stretch", "crop", "letterbox", "pad", "mirror"}),
         optional(SettingKind::Text, "group", "Group", "A column, such as patient, whose rows stay in one split."),
         optional(SettingKind::Flag, "balance", "Balance classes", "Draws every class equally often in training.",
                  false)}};
    return schema;
}

const std::vector<Schema>& scaleCatalogue()
{
    using enum SettingKind;
    static const std::vector<Schema> catalogue{
        {"unit", "Unit", "8- and 16-bit pixels go to 0..1. Other values stay."},
        {"standardize", "Standardize", "Each channel gets mean 0 and deviation 1 over the training split."},
        {"per_image", "Per image", "Each sample gets mean 0 and deviation 1."},
        {"none", "None", "Values stay as they are stored."},
        {"mean_std",
         "Mean and deviation",
         "After unit scaling, subtracts a mean and divides by a deviation.",
         {required(Numbers, "mean", "Mean", "One number, or one for each channel.", std::vector{0.5}),
          required(Numbers, "std", "Deviation", "One number, or one for each channel.", std::vector{0.5}, positive)}},
        {"window",
         "Window",
         "A range of stored values goes to 0..1, and the rest is clipped.",
         {required(Numbers, "window", "Window", "The lowest and the highest value.", std::vector{-1000.0, 400.0})}}};
    return catalogue;
}

const std::vector<Schema>& augmentationCatalogue()
{
    using enum SettingKind;
    static const std::vector<Schema> catalogue{
        {"shift",
         "Shift",
         "Pads every side, then crops at random.",
         {optional(Integer, "pixels", "Pixels", "The padding on each side.", std::int64_t{4}, {.low = 0, .high = 4096}),
          choice("fill", "Fill", "What the padding holds. A text line is always filled with its background.",
                 {"zero", "reflect", "edge"})}},
        {"flip",
         "Flip",
         "Mirrors half of the samples.",
         {choice("axis", "Axis", "With all, each axis is flipped or not by itself.",
                 {"horizontal", "vertical", "depth", "all"})}},
        {"quarter_turn",
         "Quarter turn",
         "Turns by 0, 90, 180 or 270 degrees.",
         {choice("plane", "Plane", "A volume turns within its slices, or about any axis.", {"slice", "any"})}},
        {"rotate",
         "Rotate",
         "Turns an image, or every slice, by a random angle.",
         {optional(Number, "degrees", "Degrees", "The largest angle, either way.", 15.0, {.low = 0, .high = 180}),
          choice("corners", "Corners", "The empty corners are cropped away, or filled.",
                 {"crop", "zero", "reflect", "edge"})}},
        {"resized_crop",
         "Resized crop",
         "Stretches a random part over the whole input.",
         {optional(Numbers, "area", "Area", "The least and the most of the area.", std::vector{0.25, 1.0},
                   {.low = 0, .high = 1, .excludesLow = true}),
          optional(Numbers, "aspect", "Aspect", "The range of the part's change in width to height.",
                   std::vector{0.75, 1.33}, positive)}},
        {"brightness",
         "Brightness",
         "Adds one random amount to every value.",
         {optional(Number, "delta", "Delta", "The most to add or take, on the 0..1 scale.", 0.1, notNegative)}},
        {"contrast",
         "Contrast",
         "Scales each channel about its mean.",
         {optional(Numbers, "range", "Range", "The least and the greatest factor.", std::vector{0.8, 1.2},
                   notNegative)}},
        {"saturation",
         "Saturation",
         "Moves colours toward grey or away from it.",
         {optional(Numbers, "range", "Range", "The least and the greatest factor.", std::vector{0.7, 1.3},
                   notNegative)}},
        {"hue",
         "Hue",
         "Turns the colour wheel.",
         {optional(Number, "delta", "Delta", "The largest turn, as a share of the wheel.", 0.05,
                   {.low = 0, .high = 0.5})}}};
    return catalogue;
}

const Schema& foldsSchema()
{
    using enum SettingKind;
    static const Schema schema{
        "folds",
        "Folds",
        "One fold tests, the next validates, and the rest train.",
        {required(Integer, "count", "Folds", "How many folds there are.", std::int64_t{5}, {.low = 2, .high = 10000}),
         optional(Integer, "index", "Test fold", "The fold that tests, from 0.", std::int64_t{0}, notNegative),
         optional(Text, "column", "Column", "Gives each row's fold. Without it, folds are drawn by class and group.")}};
    return schema;
}

const Schema& watchSchema()
{
    using enum SettingKind;
    static const Schema schema{
        "watch",
        "Watched rows",
        "A part of a split that is scored at each validation.",
        {required(Text, "name", "Name", "Names its metrics, as in positives/accuracy.", std::string("positives")),
         choice("split", "Split", "The split that the rows are taken from.", {"validation", "test", "train"}),
         optional(Text, "where", "Only rows where", "A filter on columns, such as: label == 1 and augmented == 0.")}};
    return schema;
}

void forEachPath(Data& data, const std::function<void(std::string&)>& visit)
{
    for (Source* source : {&data.train, &data.validation, &data.test}) {
        std::ranges::for_each(source->paths, visit);
        for (const Setting& setting : sourceSchema().settings) {
            if (setting.kind != SettingKind::Path || !source->options.has(setting.key))
                continue;
            std::string path = source->options.text(setting.key);
            visit(path);
            source->options.set(setting.key, path);
        }
    }
}

std::vector<DataProblem> dataProblems(const Data& data)
{
    std::vector<DataProblem> problems;
    checkSource(data.train, "train", problems);
    checkSource(data.validation, "validation", problems);
    checkSource(data.test, "test", problems);
    checkPair(data.scale, "scale", "window", problems);
    for (std::size_t at = 0; at < data.augment.size(); ++at) {
        for (const char* key : {"range", "area", "aspect"})
            checkPair(data.augment[at], fmt::format("augment[{}]", at), key, problems);
    }
    if (data.folds && data.folds->integer("index") >= data.folds->integer("count"))
        problems.push_back({"folds.index", fmt::format("It must be below the count, {}: folds count from 0.",
                                                       data.folds->integer("count"))});
    checkNames(data, problems);
    return problems;
}

} // namespace strata
