#include "experiment/Data.h"

#include "settings/SettingKinds.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace strata {
namespace {

using namespace setting;
using Words = std::vector<std::string>;

Setting unset(Setting optional)
{
    optional.initial = {};
    return optional;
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

void checkOrientation(const Settings& settings, std::vector<DataProblem>& problems)
{
    if (!settings.has("orientation") || settings.text("orientation") == "stored")
        return;
    const std::string& letters = settings.text("orientation");
    const auto hasOneOf = [&](const char* pair) { return letters.find_first_of(pair) != std::string::npos; };
    if (letters.size() != 3 || !hasOneOf("RL") || !hasOneOf("AP") || !hasOneOf("SI")) {
        problems.push_back(
            {"orientation", R"(Give one each of R or L, A or P, and S or I, such as "RAS"; or "stored".)"});
    }
}

void checkMasks(const Data& data, std::vector<DataProblem>& problems)
{
    if (data.settings.has("spacing") && data.settings.numbers("spacing").size() != 3)
        problems.push_back({"spacing", "Give three numbers: the millimetres along D, H and W."});
    if (std::set(data.maskValues.begin(), data.maskValues.end()).size() < data.maskValues.size())
        problems.push_back({"mask_values", "A value is listed twice."});
    if (!data.maskColours.empty() && data.maskColours.size() != data.maskValues.size())
        problems.push_back({"mask_colours", "Give one for each of data.mask_values."});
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
        {choice("format", "Format",
                {"auto", "folder", "masks", "manifest", "table", "series", "idx", "cifar10", "cifar100", "npy", "npz",
                 "records"},
                "Found from the content, unless it is given."),
         unset(choice("split", "Split", {"train", "validation", "test"},
                      "Which one to take from a source that has splits of its own.")),
         make(Text, "where", "Only rows where", {}, {}, "A filter on columns, such as: label == 1 and augmented == 0."),

         make(Text, "path_column", "Path column", {}, {},
              "The column that names each file, by name or by number from 1."),
         make(Text, "label_column", "Label column", {}, {}, "The column that holds the class or the text."),
         make(Text, "mask_column", "Mask column", {}, {}, "The column that names each file's mask."),
         make(Path, "masks", "Masks", {}, {}, "The folder of masks, which pair with the samples by name."),
         make(Texts, "target_columns", "Target columns", {}, {}, "The columns of numbers to predict."),
         make(Texts, "feature_columns", "Feature columns", {}, {}, "The columns that a table feeds to the network."),
         make(Texts, "category_columns", "Category columns", {}, {},
              "Columns that hold categories even where they look like numbers, such as a postcode."),
         make(Texts, "number_columns", "Number columns", {}, {},
              "Columns that hold numbers even where they look like categories. Their words count as gaps."),
         make(Text, "time_column", "Time column", {}, {}, "Makes the table a time series, which is cut into windows."),
         make(Text, "series_column", "Series column", {}, {},
              "The column that tells several series in one file apart."),
         make(Integer, "window", "Window", {}, {.low = 1, .high = 100'000},
              "The steps of the past that a sample holds. If it is not set, as many as the model's input has."),
         make(Integer, "horizon", "Horizon", {}, {.low = 1, .high = 10'000},
              "The steps ahead to predict. If it is not set, as many as the model's outputs allow."),
         make(Text, "time_format", "Time format", {}, {},
              "How times are written, as for strptime: %d/%m/%Y. If it is not set, the column shows it."),
         make(Number, "time_step", "Time step", {}, notNegative,
              "Seconds between steps, or the time column's own unit. A longer pause stands for missing steps. With 0, "
              "each row is the next step. If it is not set, the column shows it."),
         make(Path, "root", "Root folder", {}, {}, "Where the listed paths start, if not in the manifest's folder."),
         choice("delimiter", "Delimiter", {"auto", "comma", "semicolon", "tab", "space", "pipe"},
                "What parts the fields."),
         choice("header", "Header row", {"auto", "yes", "no"}, "Whether a row names the columns."),
         choice("decimal", "Decimal mark", {"auto", "point", "comma"}, "Whether a half is 0.5 or 0,5."),
         make(Text, "encoding", "Encoding", {}, {}, "Of a file that is not Unicode: windows-1251, shift_jis, gbk, ..."),

         make(Path, "labels", "Labels file", {}, {},
              "The labels of an IDX or .npy file, if they are not found beside it."),
         make(Text, "x", "Samples array", {}, {}, "The name of the samples in an .npz file."),
         make(Text, "y", "Labels array", {}, {}, "The name of the labels in an .npz file."),
         make(Flag, "channels_first", "Channels first", false, {}, "The channel axis is stored first, as in PyTorch."),
         make(Flag, "coarse", "Coarse labels", false, {}, "CIFAR-100's 20 superclasses in place of its 100 classes."),

         make(Sizes, "shape", "Sample shape", {}, {.low = 1}, "The shape of a record's values."),
         choice("value_type", "Value type", numberTypes("float32"), "The type of a record's values."),
         make(Integer, "label_fields", "Label fields", std::int64_t{1}, {.low = 0, .high = 65536},
              "How many numbers come before a record's values."),
         choice("label_type", "Label type", numberTypes("float32"), "The type of the label fields."),
         choice("byte_order", "Byte order", {"little", "big"}, "Of labels and values."),
         make(Integer, "header_bytes", "Header bytes", std::int64_t{0}, notNegative,
              "Bytes to skip at the start of the file."),
         make(Path, "index", "Index", {}, {},
              "A CSV file with a row for each sample: labels, folds, groups and so on."),

         unset(choice("synthetic", "Synthetic data", {"text_lines", "blobs", "shapes", "numbers"},
                      "Generated samples that fit the model, in place of a path.")),
         make(Integer, "count", "Samples", std::int64_t{2000}, {.low = 1, .high = 10'000'000},
              "How many samples to generate.")}};
    return schema;
}

const Schema& dataSchema()
{
    static const Schema schema{
        "data",
        "Data",
        "How samples reach the network.",
        {choice("fit", "Fit", {"stretch", "crop", "letterbox", "pad", "mirror", "patches"},
                "How a sample of another size reaches the input. Text lines take pad or mirror. With patches, samples "
                "with masks keep their size."),
         integer("patches", "Patches a sample", {}, {.low = 1, .high = 10'000},
                 "How many patches an epoch takes from each sample. If it is not set, one."),
         number("foreground", "Foreground share", {}, {.low = 0, .high = 1},
                "The share of the patches that are centred on a class other than the sample's commonest. If it is not "
                "set, a third."),
         integer("views", "Views a sample", {}, {.low = 1, .high = 1000},
                 "Epochs take turns among so many fixed augmentations of each sample, the first being none, so that a "
                 "frozen front's outputs can be kept. If it is not set, every draw is new."),
         number("white", "Largest value", {}, positive,
                "What unit scaling divides arrays and volumes by. If it is not set, the training split decides."),
         make(SettingKind::Text, "orientation", "Orientation", {}, {},
              "Where a volume's i, j and k point, such as RAS; or stored. If it is not set, as in the first volume."),
         make(SettingKind::Numbers, "spacing", "Spacing", {}, positive,
              "Millimetres between voxels, as D, H, W, to which volumes are resampled. If it is not set, patches take "
              "the training split's median."),
         integer("ignore", "Ignored value", {}, {.low = -firstColour, .high = 2 * firstColour - 1},
                 "A mask value that counts in no loss or score."),
         unset(
             choice("palette", "Palette masks", {"indices", "colours"},
                    "What a mask with a palette is read as. If it is not set, indices, unless the palettes disagree.")),
         integer("channel_files", "Files a sample", {}, {.low = 1, .high = 100},
                 "A sample's channels lie in so many files, which end in _0000, _0001 and so on. If it is not set, the "
                 "folders show it."),
         unset(choice("direction", "Text direction", {"right_to_left", "left_to_right", "stored"},
                      "Of lines that mix scripts. With stored, texts are typed as they are drawn, from the left.")),
         make(SettingKind::Text, "group", "Group", {}, {},
              "A column, such as patient, whose rows stay in one split; subfolders; or false for none. If it is not "
              "set, a column that plainly names a patient, or else the subfolders of the classes."),
         make(SettingKind::Flag, "balance", "Balance classes", false, {},
              "Draws every class equally often in training.")}};
    return schema;
}

const std::vector<Schema>& scaleCatalogue()
{
    using enum SettingKind;
    static const std::vector<Schema> catalogue{
        {"auto", "By the data", "Standardize for tables and scans, and unit for pictures and arrays."},
        {"unit", "Unit", "8- and 16-bit pixels go to 0..1. Other values stay."},
        {"standardize", "Standardize", "Each channel gets mean 0 and deviation 1 over the training split."},
        {"per_image", "Per image", "Each sample gets mean 0 and deviation 1."},
        {"none", "None", "Values stay as they are stored."},
        {"mean_std",
         "Mean and deviation",
         "After unit scaling, subtracts a mean and divides by a deviation.",
         {required(make(Numbers, "mean", "Mean", std::vector{0.5}, {}, "One number, or one for each channel.")),
          required(
              make(Numbers, "std", "Deviation", std::vector{0.5}, positive, "One number, or one for each channel."))}},
        {"window",
         "Window",
         "A range of stored values goes to 0..1, and the rest is clipped.",
         {required(make(Numbers, "window", "Window", std::vector{-1000.0, 400.0}, {},
                        "The lowest and the highest value."))}}};
    return catalogue;
}

const std::vector<Schema>& targetScaleCatalogue()
{
    using enum SettingKind;
    static const std::vector<Schema> catalogue{
        {"auto", "Automatic", "Standardize, unless the last layer has starting weights: then as those were trained."},
        {"standardize", "Standardize", "Each output gets mean 0 and deviation 1 over the training split."},
        {"none", "None", "The network learns the targets as they are."},
        {"mean_std",
         "Mean and deviation",
         "Subtracts a mean and divides by a deviation.",
         {required(make(Numbers, "mean", "Mean", std::vector{0.0}, {}, "One number, or one for each output.")),
          required(
              make(Numbers, "std", "Deviation", std::vector{1.0}, positive, "One number, or one for each output."))}}};
    return catalogue;
}

const std::vector<Schema>& augmentationCatalogue()
{
    using enum SettingKind;
    static const std::vector<Schema> catalogue{
        {"shift",
         "Shift",
         "Pads every side, then crops at random.",
         {make(Integer, "pixels", "Pixels", std::int64_t{4}, {.low = 0, .high = 4096}, "The padding on each side."),
          choice("fill", "Fill", {"zero", "reflect", "edge"},
                 "What the padding holds. A text line is always filled with its background.")}},
        {"flip",
         "Flip",
         "Mirrors half of the samples.",
         {choice("axis", "Axis", {"horizontal", "vertical", "depth", "all"},
                 "With all, each axis is flipped or not by itself.")}},
        {"quarter_turn",
         "Quarter turn",
         "Turns by 0, 90, 180 or 270 degrees.",
         {choice("plane", "Plane", {"slice", "any"}, "A volume turns within its slices, or about any axis.")}},
        {"rotate",
         "Rotate",
         "Turns an image, or every slice, by a random angle.",
         {make(Number, "degrees", "Degrees", 15.0, {.low = 0, .high = 180}, "The largest angle, either way."),
          choice("corners", "Corners", {"crop", "zero", "reflect", "edge"},
                 "The empty corners are cropped away, or filled.")}},
        {"resized_crop",
         "Resized crop",
         "Stretches a random part over the whole input.",
         {make(Numbers, "area", "Area", std::vector{0.25, 1.0}, {.low = 0, .high = 1, .excludesLow = true},
               "The least and the most of the area."),
          make(Numbers, "aspect", "Aspect", std::vector{0.75, 1.33}, positive,
               "The range of the part's change in width to height.")}},
        {"elastic",
         "Elastic",
         "Bends the sample by a smooth random field.",
         {make(Number, "pixels", "Pixels", 3.0, {.low = 0, .high = 4096}, "The deviation of each knot's move."),
          make(Integer, "every", "Knots every", std::int64_t{32}, {.low = 4, .high = 4096},
               "Pixels between the knots of the field.")}},
        {"brightness",
         "Brightness",
         "Adds one random amount to every value.",
         {make(Number, "delta", "Delta", 0.1, notNegative, "The most to add or take, on the 0..1 scale.")}},
        {"contrast",
         "Contrast",
         "Scales each channel about its mean.",
         {make(Numbers, "range", "Range", std::vector{0.8, 1.2}, notNegative, "The least and the greatest factor.")}},
        {"saturation",
         "Saturation",
         "Moves colours toward grey or away from it.",
         {make(Numbers, "range", "Range", std::vector{0.7, 1.3}, notNegative, "The least and the greatest factor.")}},
        {"hue",
         "Hue",
         "Turns the colour wheel.",
         {make(Number, "delta", "Delta", 0.05, {.low = 0, .high = 0.5}, "The largest turn, as a share of the wheel.")}},
        {"gamma",
         "Gamma",
         "Raises values to a power, between the sample's darkest and brightest.",
         {make(Numbers, "range", "Range", std::vector{0.7, 1.5}, positive, "The least and the greatest exponent.")}},
        {"noise",
         "Noise",
         "Adds Gaussian noise of a random strength.",
         {make(Number, "deviation", "Deviation", 0.1, notNegative,
               "The largest, as a share of the sample's own deviation.")}}};
    return catalogue;
}

const Schema& foldsSchema()
{
    using enum SettingKind;
    static const Schema schema{
        "folds",
        "Folds",
        "One fold tests, the next validates, and the rest train.",
        {required(
             make(Integer, "count", "Folds", std::int64_t{5}, {.low = 2, .high = 10000}, "How many folds there are.")),
         make(Integer, "index", "Test fold", std::int64_t{0}, notNegative, "The fold that tests, from 0."),
         make(Text, "column", "Column", {}, {},
              "Gives each row's fold. Without it, folds are drawn by class and group.")}};
    return schema;
}

const Schema& watchSchema()
{
    using enum SettingKind;
    static const Schema schema{
        "watch",
        "Watched rows",
        "A part of a split that is scored at each validation.",
        {required(
             make(Text, "name", "Name", std::string("positives"), {}, "Names its metrics, as in positives/accuracy.")),
         choice("split", "Split", {"validation", "test", "train"}, "The split that the rows are taken from."),
         make(Text, "where", "Only rows where", {}, {},
              "A filter on columns, such as: label == 1 and augmented == 0.")}};
    return schema;
}

std::optional<int> Data::views() const
{
    if (takesPatches() || (!augment.empty() && !settings.has("views")))
        return std::nullopt;
    return augment.empty() ? 1 : static_cast<int>(settings.integer("views"));
}

std::optional<MaskValue> Data::ignoredValue() const
{
    return settings.has("ignore") ? std::optional(static_cast<MaskValue>(settings.integer("ignore"))) : std::nullopt;
}

std::optional<int> Data::ignoredClass() const
{
    const auto found = std::ranges::find(maskValues, ignoredValue());
    return found == maskValues.end() ? std::nullopt : std::optional(static_cast<int>(found - maskValues.begin()));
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
    for (Correction& correction : data.corrections) {
        if (!correction.mask.empty())
            visit(correction.mask);
        if (correction.isAdded)
            visit(correction.sample);
    }
}

std::vector<DataProblem> dataProblems(const Data& data)
{
    std::vector<DataProblem> problems;
    checkSource(data.train, "train", problems);
    checkSource(data.validation, "validation", problems);
    checkSource(data.test, "test", problems);
    checkPair(data.scale, "scale", "window", problems);
    checkOrientation(data.settings, problems);
    checkMasks(data, problems);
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
