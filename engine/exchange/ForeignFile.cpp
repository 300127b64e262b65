#include "exchange/ForeignFile.h"

#include <fmt/core.h>

namespace strata {

bool startsLikeOnnx(std::string_view start)
{
    // Its first field is the format's version, a small number. The next is the producer's name, or the graph.
    return start.size() > 2 && start[0] == 8 && start[1] > 0 && start[1] < 32 && (start[2] == 0x12 || start[2] == 0x3a);
}

std::string guessFormat(std::string_view start, std::string_view torchFunction)
{
    const auto has = [&](std::size_t at, std::string_view mark) {
        return start.size() > at && start.substr(at).starts_with(mark);
    };
    if (has(8, "{\"") && start[7] == 0)
        return " It looks like safetensors: weights without their layers, which training.init can name.";
    if (has(0, "PK") || has(0, "\x80"))
        return fmt::format(" It looks like a zip archive or a pickle, as torch.save() writes; use {}.", torchFunction);
    if (has(0, "\x89HDF"))
        return " It looks like HDF5, as Keras writes.";
    if (has(4, "TFL3"))
        return " It looks like a TensorFlow Lite model.";
    if (has(0, "version "))
        return " It looks like a Git LFS pointer; fetch the weights with git lfs pull.";
    if (has(0, "<!") || has(0, "<html"))
        return " It looks like a web page; download the raw file.";
    return startsLikeOnnx(start) ? " It looks like an ONNX model; import that." : "";
}

} // namespace strata
