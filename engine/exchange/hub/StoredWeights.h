#pragma once

#include "exchange/Safetensors.h"

#include <functional>
#include <set>

namespace strata::hub {

/// Where a tensor of the new model comes from. No values are read until the whole model is known to be sound.
struct TensorOrigin {
    /// It is the stored name, for messages.
    std::string name;
    std::function<Tensor()> read;
};

/// A model's safetensors files, and which of their tensors have found a place.
class StoredWeights {
public:
    /// Messages call the model `source`.
    StoredWeights(const std::vector<std::filesystem::path>& files, std::string source);

    /// Throws InputError, which names the model.
    [[noreturn]] void fail(const std::string& cause) const;
    /// A tensor that is left over means that the model computes something that its family does not.
    void requireAllTaken() const;

private:
    friend class StoredModule;

    struct Entry {
        std::size_t file = 0;
        Shape shape;
    };

    const Entry& entry(const std::string& name) const;

    std::string m_source;
    std::vector<SafetensorsReader> m_files;
    std::map<std::string, Entry> m_entries;
    std::set<std::string> m_taken;
};

/// The tensors of one PyTorch module, whose names start with its path. `model / "layer1" / 0` is a module within it.
class StoredModule {
public:
    explicit StoredModule(StoredWeights& weights) : m_weights(&weights) {}

    StoredModule operator/(const std::string& name) const;
    StoredModule operator/(int number) const { return *this / std::to_string(number); }

    /// Whether it has any tensor, however deep.
    bool exists() const;
    bool has(const std::string& tensor) const { return m_weights->m_entries.contains(m_prefix + tensor); }
    /// Gives the modules 0, 1, ... within it. Fails unless there are from `fewest` to `most`.
    std::vector<StoredModule> children(int fewest = 1, int most = INT32_MAX) const;

    /// Fails unless the tensor is there, with at least so many axes, and has values.
    const Shape& shape(const std::string& tensor, std::size_t axes) const;
    TensorOrigin take(const std::string& tensor) const;
    /// Leaves out a tensor that has no part in the model's output, if it is there.
    void drop(const std::string& tensor) const { m_weights->m_taken.insert(m_prefix + tensor); }

    [[noreturn]] void fail(const std::string& cause) const { m_weights->fail(cause); }

private:
    StoredWeights* m_weights;
    std::string m_prefix;
};

} // namespace strata::hub
