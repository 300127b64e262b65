#pragma once

#include "compute/BackendOptions.h"
#include "compute/Collective.h"
#include "compute/Operations.h"

#include <memory>
#include <span>
#include <string>
#include <string_view>

namespace strata::gpu {

/// One argument of a kernel: the bytes of a value, or else an array, which the kernel takes with ARRAY().
struct Argument {
    std::span<const std::byte> value;
    View array;
};

/// One side of a batch of products: row-major matrices within a view.
struct Matrices {
    View values;
    /// From one row to the next, as they are stored, and from one matrix to the next.
    std::int64_t rowStride = 0;
    std::int64_t matrixStride = 0;
};

enum class Pass { Forward, InputGradient, WeightGradient };

/// The three arrays of a convolution, or their gradients. Filters are [outputs, kernel..., inputs / groups].
struct Operands {
    View x;
    View filters;
    View y;

    /// The one that a pass writes.
    View& result(Pass pass) { return pass == Pass::Forward ? y : pass == Pass::InputGradient ? x : filters; }
};

enum class Format { Fp32, Bfloat16 };

/// Pinned memory on the host and as much on the device, through which values go up while the device computes.
class Stage {
public:
    virtual ~Stage() = default;

    /// Waits until what was last sent has left the stage.
    virtual float* acquire() = 0;
    /// Starts the transfer at once. It lands in `to` in order with the other operations.
    virtual void send(View to) = 0;
};

/// All that differs between OpenCL and CUDA. A fault of the device is a std::runtime_error.
class Driver {
public:
    virtual ~Driver() = default;

    virtual std::string description() const = 0;
    /// The device with the versions of its driver, its libraries and our kernels.
    virtual std::string identity() const = 0;
    virtual Precision precision() const = 0;

    virtual std::int64_t freeBytes() const = 0;
    /// In floats.
    virtual std::int64_t largestBuffer() const { return INT64_MAX; }
    /// A buffer may be destroyed while operations on it are under way.
    virtual std::unique_ptr<Buffer> allocate(std::int64_t floats) = 0;
    virtual std::unique_ptr<Stage> newStage(std::int64_t floats) = 0;
    virtual void download(View from, float* to) = 0;
    virtual void finish() = 0;

    /// `kernel` is a string literal.
    virtual void launch(std::string_view kernel, std::int64_t groups, std::span<const Argument> arguments) = 0;
    virtual void multiply(const MatrixProduct& product, int count, Matrices left, Matrices right, Matrices result) = 0;
    /// By the vendor's library, replacing the result. False if it has no way. The padding is the same on both sides.
    virtual bool convolve(Pass, const Convolution&, Format, Operands) { return false; }
    virtual LibraryUse libraryUse() const { return {}; }

    /// As in Backend.
    virtual std::string newTicket() { return {}; }
    virtual std::unique_ptr<Collective> join(const std::string& /*ticket*/, int /*rank*/, int /*count*/) { return {}; }
};

/// Room for values that do not outlive an operation. It grows to the largest request, so later steps allocate nothing.
class Scratch {
public:
    explicit Scratch(Driver& driver) : m_driver(&driver) {}

    View take(std::int64_t floats)
    {
        if (!m_buffer || m_buffer->view().size < floats) {
            m_buffer.reset();
            m_buffer = m_driver->allocate(floats);
        }
        return m_buffer->view().slice(0, floats);
    }

private:
    Driver* m_driver;
    std::unique_ptr<Buffer> m_buffer;
};

/// Owns a handle of a C library.
template <auto Release>
struct Releaser {
    void operator()(auto* handle) const { Release(handle); }
};
template <typename Handle, auto Release>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<Release>>;

} // namespace strata::gpu
