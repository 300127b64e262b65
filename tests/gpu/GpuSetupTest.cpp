#include "compute/GpuSetup.h"

#include "core/Places.h"
#include "support/Support.h"

#include <QFileInfo>

using namespace strata;
using namespace strata::test;

class GpuSetupTest : public QObject {
    Q_OBJECT

private slots:
    void findsCardsWithoutTheirDrivers()
    {
        const Scratch bus;
        const auto plug = [&](const std::string& slot, const std::string& kind, const std::string& vendor) {
            std::filesystem::create_directory(bus / slot);
            bus.write(slot + "/class", kind + "\n");
            bus.write(slot + "/vendor", vendor + "\n");
        };
        plug("network", "0x020000", "0x8086");
        plug("virtual", "0x030000", "0x1234");
        QVERIFY(cardMakers(bus.path()).empty());
        plug("desktop", "0x030000", "0x1002");
        plug("laptop", "0x030200", "0x10de");
        QVERIFY(cardMakers(bus.path()) == std::set({Maker::Amd, Maker::Nvidia}));
        QVERIFY(cardMakers(bus / "absent").empty());
    }

    void namesTheDriverOfACardThatOpenClLacks()
    {
        const Device processor{.id = "opencl:1"};
        const Device old{.id = "opencl:0", .problem = "Its driver has OpenCL C 1.1.", .maker = Maker::Amd};
        std::vector devices = {old, processor};
        adviseOnOpenCl(devices, {Maker::Amd, Maker::Intel, Maker::Nvidia});
        QCOMPARE(devices.size(), 3U);
        QVERIFY(devices.back().isPlaceholder());
        VERIFY_CONTAINS(devices.back().problem, "bookworm-backports");
        VERIFY_CONTAINS(devices.back().problem, "intel-opencl-icd");

        devices = {{.id = "opencl:0", .maker = Maker::Amd}};
        adviseOnOpenCl(devices, {Maker::Amd});
        QCOMPARE(devices.size(), 1U);
    }

    void namesAScriptThatIsThere()
    {
        const std::filesystem::path script = installedFile("share/strata/install-cuda.sh");
        QVERIFY(QFileInfo(script).isExecutable());
        const std::string lacking = ": cannot open shared object file: No such file or directory";
        VERIFY_CONTAINS(cudaDriverAdvice(), script.string());
        VERIFY_CONTAINS(cudaLibrariesAdvice("libcudnn.so.9" + lacking), script.string());
        VERIFY_CONTAINS(cudaLibrariesAdvice("libstrata-cuda.so" + lacking), "./run.sh");
        VERIFY_CONTAINS(cudaLibrariesAdvice("libcublas.so.13" + lacking), "CUDA 13");
        QCOMPARE(cudaLibrariesAdvice("NVIDIA's driver finds no card."), "NVIDIA's driver finds no card.");
    }
};

STRATA_TEST(GpuSetupTest)
#include "GpuSetupTest.moc"
