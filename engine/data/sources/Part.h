#pragma once

#include "data/formats/Bytes.h"
#include "data/formats/DicomHeader.h"
#include "data/formats/Mask.h"
#include "data/formats/Table.h"
#include "data/sources/Remarks.h"
#include "data/sources/Task.h"

#include <map>
#include <memory>
#include <unordered_map>

namespace strata::data {

/// Samples by position, which any number of threads may read.
class Store {
public:
    virtual ~Store() = default;

    virtual std::uint32_t size() const = 0;
    /// Throws InputError, naming the sample. See ReadOptions for `enoughSide`.
    virtual Sample read(std::uint32_t position, int enoughSide) const = 0;
    /// The same for a store of masks.
    virtual Mask readMask(std::uint32_t position) const { return maskOf(read(position, 0), name(position)); }
    /// Reads no more than a header. Throws InputError.
    virtual Geometry geometry(std::uint32_t /*position*/) const { return {}; }
    /// As a DICOM header has it.
    virtual Patient patient(std::uint32_t /*position*/) const { return {}; }
    virtual std::string name(std::uint32_t position) const = 0;
    /// What the runs of format 1 have in their fingerprint for the whole store.
    virtual std::uint64_t stamp() const = 0;
    /// A hash of the sample's values, whatever their file is called or how it is compressed. Throws InputError.
    virtual std::uint64_t contentHash(std::uint32_t position) const;
    /// A hash that is quick to make, as it reads only a little of a large sample. Throws InputError.
    virtual std::uint64_t probe(std::uint32_t position) const { return contentHash(position); }
    /// About how long contentHash() takes, as so many bytes of an array. 0 where probe() does the same work.
    virtual std::int64_t readingCost(std::uint32_t /*position*/) const { return 0; }
    /// Whether samples must be decoded, so that threads and a cache pay.
    virtual bool isCostly() const { return false; }
    virtual bool isMissing(std::uint32_t /*position*/) const { return false; }
};

/// Numbers texts in the order in which they first come.
class Codebook {
public:
    std::uint32_t codeOf(std::string_view text);
    bool has(const std::string& text) const { return m_codes.contains(text); }
    const std::vector<std::string>& texts() const { return m_texts; }

private:
    std::vector<std::string> m_texts;
    std::unordered_map<std::string, std::uint32_t> m_codes;
};

/// For each position of a store, one label as it is written, or several numbers, or nothing.
struct Labels {
    Codebook book;
    std::vector<std::uint32_t> codes;
    /// `targetCount` for each position. NaN where one is missing.
    std::vector<float> targets;
    std::int64_t targetCount = 0;

    void add(std::string_view text) { codes.push_back(book.codeOf(text)); }
};

/// What a data set itself calls the values of its masks. Black may be one class's number and another's colour.
struct MaskNames {
    std::map<MaskValue, std::string> byNumber;
    std::map<MaskValue, std::string> byColour;
    /// The number and the colour of a class that it says is to be ignored.
    std::vector<MaskValue> ignored;
};

/// The samples of one file or folder, or of one of its own splits.
struct Part {
    /// A choice of the source's "format", or "synthetic".
    std::string format;
    std::string name;
    std::optional<Split> split;
    std::shared_ptr<const Store> store;
    std::shared_ptr<const Labels> labels;
    /// Those of the store that belong to it.
    std::vector<std::uint32_t> positions;

    /// A manifest, a table or an index. Position 0 is its row `firstRow`.
    std::shared_ptr<const Table> table;
    std::size_t firstRow = 0;
    /// The columns that a table feeds to the network.
    std::vector<Feature> features;
    /// The options that its reader had to find out, such as "label_column".
    std::map<std::string, Value> resolvedOptions;
    /// Those of the table that go beside a row's prediction.
    std::vector<int> idColumns;

    /// A mask for each position of the store, in place of its labels. Null for any other kind of label.
    std::shared_ptr<const Store> masks;
    MaskNames maskNames;

    using Column = std::function<std::string_view(std::uint32_t position)>;

    /// With every position of the store.
    static Part whole(std::string format, std::string name, std::shared_ptr<const Store> store, Labels labels);

    /// A column of the table, trimmed. Any source has the column "label". It is valid as long as this part is.
    std::optional<Column> findColumn(std::string_view column) const;
    /// Throws InputError, which says that the setting `key` asked for it.
    Column requireColumn(std::string_view column, std::string_view key) const;
};

/// What a reader is asked for, and where it reports.
struct Request {
    const Data& data;
    /// The source's.
    Settings options;
    /// Relative paths start here.
    std::filesystem::path folder;
    /// None when the data is looked at without a model.
    std::optional<Task> task;
    /// Without a task: the model will label pixels.
    bool expectsMasks = false;
    /// Without a task: a table that is plainly a time series is read as one.
    bool guessesTask = false;
    /// A reader may skip any other split of its own.
    std::vector<Split> splits{allSplits.begin(), allSplits.end()};
    bool needsLabels = true;
    /// Every row is wanted, in its own order. It comes with a precedent.
    bool predicts = false;
    /// The resolved options of the training data, for a file that comes after it.
    std::optional<Settings> precedent;
    /// A table's features, once they are known.
    std::vector<Feature> features;
    Remarks& remarks;
    const Progress& progress;

    /// Has the files that are still to come read as those with the resolved `trained` options, and these `earlier`
    /// parts.
    void follow(const Settings& trained, std::span<const Part> earlier);

    bool wants(std::optional<Split> split) const;
    bool wantsTexts() const { return task && task->type->takes(LabelKind::Texts); }
    bool wantsNumbers() const;
    bool wantsMasks() const { return task ? task->type->takes(LabelKind::Masks) : expectsMasks; }
    std::filesystem::path resolve(const std::string& path) const;
};

/// Mixes one more value into a hash.
std::uint64_t hashed(std::uint64_t hash, std::uint64_t value);
std::uint64_t hashed(std::uint64_t hash, std::span<const float> values);
std::uint64_t hashed(std::uint64_t hash, std::string_view bytes);
/// For Store::probe(): a hash of the `size` bytes at `offset`, or if they are many, of some stretches of them.
std::uint64_t probeBytes(const Bytes& bytes, std::int64_t offset, std::int64_t size);

} // namespace strata::data
