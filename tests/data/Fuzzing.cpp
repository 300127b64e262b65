#include "Fuzzing.h"

#include "Fixtures.h"
#include "core/Error.h"
#include "core/Random.h"
#include "data/Survey.h"
#include "data/formats/ImageHeader.h"

#include <fstream>

namespace strata::test {
namespace {

using namespace std::string_literals;

struct Target {
    /// The file that is damaged, and the source that leads to it.
    std::string file;
    std::string bytes;
    std::string source;
    Task task;
};

std::vector<Target> targetsIn(const Scratch& scratch)
{
    const Task images{{4, 4, 1}, {3}};
    const std::string x = npyBytes("|u1", {2, 4, 4}, std::string(32, 'x'));
    const std::string y = npyBytes("<i8", {2}, bytesOf<std::int64_t>({0, 1}));
    const std::string manifest = "Title\r\n\r\npath,label,n\r\na.png,\"c,\"\"at\",1\r\n\"a.png\",dög,2\r\n";
    const std::string volume = niftiBytes({2, 2, 2}, {1, 2, 3, 4, 5, 6, 7, 8}, 2, 1);
    scratch.write("a.png", flatImage(8, 4, 9));
    scratch.write("one.csv", "path,label\nsample,a\n");
    scratch.write("labels.idx1", idxBytes({2}, "\0\1"s));
    scratch.write("y.npy", y);
    scratch.write("other_x.npy", x);
    return {{"list.csv", manifest, "list.csv", images},
            {"list.csv", recoded(manifest, "UTF-16"), "list.csv", images},
            {"list.txt", "a.png ab a\na.png \"b\"\n", "list.txt", {{4, 16, 1}, {8, 40}, &taskWithLoss("ctc")}},
            {"table.csv", "sep=;\nn;m;y\n1,5;2.000,1;3\n4;-5e1;6,5\n", "table.csv", {{2}, {1}, &taskWithLoss("mse")}},
            {"table.csv", "1 2 0\n3 4 1\n", "table.csv", {{2}, {2}}},
            {"images.idx3", idxBytes({2, 4, 4}, std::string(32, 'x')), "images.idx3", images},
            {"images.idx3", gzipped(idxBytes({2, 4, 4}, std::string(32, 'x'))), "images.idx3", images},
            {"x.npy", x, "x.npy", images},
            {"other_y.npy", npyBytes("<U1", {2}, bytesOf<char32_t>({U'a', U'b'})), "other_x.npy", images},
            {"a.npz", zipped({{"x.npy", x}, {"y.npy", y}}, false), "a.npz", images},
            {"a.npz", zipped({{"x_train.npy", x}, {"y_train.npy", y}}, true), "a.npz", images},
            {"sample", volume, "one.csv", {{2, 2, 2, 1}, {2}}},
            {"sample", gzipped(volume), "one.csv", {{2, 2, 2, 1}, {2}}}};
}

std::string damaged(std::string bytes, Random& random)
{
    const std::vector<std::string> pieces{"\0"s, "\xFF", "\x7F\xFF\xFF\xFF", "\"", "\n", "\r", ",",   ";", " ", "\t",
                                          "\\",  "-",    "99999999999",      "(",  "=",  "'",  ".png"};
    do {
        const std::size_t at = random.below(bytes.size() + 1);
        const std::string& piece = pieces[random.below(pieces.size())];
        switch (random.below(6)) {
        case 0: bytes.replace(at, 1, 1, static_cast<char>(random.bits())); break;
        case 1: bytes.replace(at, piece.size(), piece); break;
        case 2: bytes.insert(at, piece); break;
        case 3: bytes.erase(at, random.below(8)); break;
        case 4: bytes.insert(at, bytes.substr(random.below(bytes.size() + 1), random.below(24))); break;
        default: bytes.resize(random.chance(0.3) ? at : bytes.size()); break;
        }
    } while (random.chance(0.6));
    return bytes;
}

/// The decoders are other people's, and talk on standard error. What comes before them is ours.
void fuzzImageHeader(Random& random)
{
    static const std::vector<std::string> images{
        flatImage(2, 2, 0), flatImage(2, 2, 0, "JPEG"), flatImage(2, 2, 0, "BMP"),
        "II*\0\x08\0\0\0\2\0\0\1\3\0\1\0\0\0\2\0\0\0\x12\1\3\0\1\0\0\0\6\0\0\0"s,
        "RIFF\x28\0\0\0WEBPVP8X\x0A\0\0\0\x08\0\0\0\1\0\0\1\0\0EXIF\x0A\0\0\0II*\0\x08\0\0\0\0\0"s};
    const auto header = data::readImageHeader(damaged(images[random.below(images.size())], random));
    if (header && (header->width < 0 || header->height < 0 || header->orientation < 1 || header->orientation > 8))
        throw std::logic_error("An image header is out of range.");
}

} // namespace

FuzzResult fuzz(std::uint64_t firstSeed, std::int64_t count)
{
    const Scratch scratch;
    const std::vector<Target> targets = targetsIn(scratch);
    FuzzResult result;
    for (std::uint64_t seed = firstSeed; seed < firstSeed + count; ++seed) {
        Random random(seed, Purpose::Synthesis);
        const Target& target = targets[random.below(targets.size())];
        Experiment experiment{.data = {.train = {{target.source}}, .validationShare = 0}, .folder = scratch.path()};
        const bool damagesFilter = random.chance(0.1);
        if (damagesFilter)
            experiment.data.train.options.set("where", damaged("label != 'x y' and label >= 0 or label = cat", random));
        std::ofstream(scratch / target.file, std::ios::binary)
            << (damagesFilter ? target.bytes : damaged(target.bytes, random));
        try {
            fuzzImageHeader(random);
            if (random.chance(0.3))
                surveySource(experiment.data.train, scratch.path());
            everything(Dataset(experiment, target.task));
            ++result.read;
        } catch (const InputError&) {
            ++result.refused;
        } catch (const std::exception& error) {
            result.failures.push_back(fmt::format("seed {}, {}: {}", seed, target.file, error.what()));
        }
    }
    return result;
}

} // namespace strata::test
