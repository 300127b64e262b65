#include "compute/Trust.h"

#include "compute/Devices.h"
#include "compute/conformance/Reference.h"
#include "core/UserCache.h"
#include "support/Support.h"

#include <fstream>
#include <set>

using namespace strata;
using namespace strata::test;

namespace {

/// Has a fault in fillRows(), and fails in the first product to keep the test short.
class Faulty : public ReferenceBackend {
public:
    enum Fault { Imprecise, WritesPastTheEnd, LeavesAValue, Unsteady, Lost };

    explicit Faulty(Fault fault) : m_fault(fault) {}

    std::string kernels() const override { return "faulty"; }
    void multiplyMatrices(MatrixProduct, View, View, View) override { throw std::runtime_error("The card is gone."); }

    void fillRows(View row, View to) override
    {
        ReferenceBackend::fillRows(row,
                                   to.slice(0, to.size + (m_fault == WritesPastTheEnd) - (m_fault == LeavesAValue)));
        if (m_fault == Imprecise || m_fault == Unsteady)
            combine(1, to, m_fault == Imprecise ? 1e-3F : 1e-6F * m_calls++, to, to);
    }

private:
    Fault m_fault;
    int m_calls = 0;
};

class Counting : public ReferenceBackend {
public:
    std::string driver = "1";
    int fills = 0;

    std::string kernels() const override { return "driver " + driver; }

    void fill(float value, View to) override
    {
        ++fills;
        if (driver != "1")
            throw std::runtime_error("This driver is broken.");
        ReferenceBackend::fill(value, to);
    }
};

/// Its library declines the convolutions that `declines` picks.
class WithLibrary : public ReferenceBackend {
public:
    explicit WithLibrary(bool (*declines)(const Convolution&)) : m_declines(declines) {}

    LibraryUse libraryUse() const override { return m_use; }

    void convolve(const Convolution& shape, View x, View weight, View bias, View y) override
    {
        ++m_use.offered;
        m_use.declined += m_declines(shape) ? 1 : 0;
        ReferenceBackend::convolve(shape, x, weight, bias, y);
    }

private:
    bool (*m_declines)(const Convolution&);
    LibraryUse m_use{.library = "cuDNN"};
};

} // namespace

class TrustTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() { qputenv("XDG_CACHE_HOME", m_cache.path().c_str()); }

    void theCpuAgreesWithTheReference()
    {
        for (const Comparison& one : compareWithReference(*openBackend(), Coverage::Full))
            QVERIFY2(one.fault.empty(), (one.title() + ": " + one.fault).c_str());
    }

    void refusesAFaultyDeviceWithTheReason()
    {
        for (const auto& [fault, reason] : std::vector<std::pair<Faulty::Fault, std::string>>{
                 {Faulty::Imprecise, "at fillRows. It differs from the CPU by 1.0e-03"},
                 {Faulty::WritesPastTheEnd, "at fillRows. It differs"},
                 {Faulty::LeavesAValue, "at fillRows. Only one of the device and the CPU gives NaN"},
                 {Faulty::Unsteady, "at fillRows. The same calls give different bits."},
                 {Faulty::Lost, "at multiplyMatrices (1×1×1). The card is gone."}}) {
            Faulty backend(fault);
            VERIFY_CONTAINS(inputErrorOf([&] { requireTrust(backend, "opencl:3"); }),
                            "\"opencl:3\" cannot be used. It failed its self-test " + reason);
            const std::string remembered = rememberedFailure("faulty", Precision::Fp32);
            QVERIFY(fault == Faulty::Lost ? remembered.empty() : remembered.find(reason) != std::string::npos);
        }
    }

    void tellsWhatALibraryDeclines()
    {
        WithLibrary choosy([](const Convolution& shape) { return shape.window.size() == 3; });
        std::set<std::string> outcomes;
        for (const Comparison& one : compareWithReference(choosy, Coverage::SelfTest))
            outcomes.insert(one.outcome());
        QVERIFY(outcomes == std::set<std::string>({"passed", "passed without cuDNN"}));

        WithLibrary useless([](const Convolution&) { return true; });
        VERIFY_CONTAINS(inputErrorOf([&] { requireTrust(useless, "cuda:0"); }),
                        "at cuDNN. It declines every convolution");
    }

    void testsOnceForEachDriver()
    {
        Counting backend;
        requireTrust(backend, "cuda:0");
        QVERIFY(std::exchange(backend.fills, 0) > 0);
        requireTrust(backend, "cuda:0");
        QCOMPARE(backend.fills, 0);
        QCOMPARE(rememberedFailure(backend.kernels(), Precision::Fp32), "");
        backend.driver = "2";
        VERIFY_CONTAINS(inputErrorOf([&] { requireTrust(backend, "cuda:0"); }), "This driver is broken.");
    }

    void forgetsWhatIsDamaged()
    {
        const std::string bytes("a\n\0b", 4);
        keepCached("notes", "key", bytes);
        QVERIFY(recallCached("notes", "key") == bytes);
        QVERIFY(!recallCached("notes", "other"));
        std::ofstream(std::filesystem::directory_iterator(m_cache / "strata/notes")->path(), std::ios::app) << 'c';
        QVERIFY(!recallCached("notes", "key"));

        m_cache.write("strata/blocked", "a file where the folder would be");
        keepCached("blocked", "key", bytes);
        QVERIFY(!recallCached("blocked", "key"));
    }

    void explainsMissingDrivers()
    {
        qputenv("OCL_ICD_VENDORS", (m_cache / "none").c_str());
        qputenv("CUDA_VISIBLE_DEVICES", "-1");
        const std::vector<Device> devices = listDevices();
        QCOMPARE(devices.size(), 3U);
        QCOMPARE(devices[0].id, "cpu");
        for (const Device& driver : {devices[1], devices[2]}) {
            QVERIFY(driver.isPlaceholder() && !driver.problem.empty());
            VERIFY_CONTAINS(inputErrorOf([&] { openBackend(driver.id + ":0"); }),
                            driver.problem.substr(0, driver.problem.find('.')));
        }
        VERIFY_CONTAINS(inputErrorOf([] { openBackend("gpu"); }), "A device is cpu, cuda:N or opencl:N");
    }

private:
    Scratch m_cache;
};

STRATA_TEST(TrustTest)
#include "TrustTest.moc"
