#include "cli/Program.h"
#include "core/Error.h"
#include "exchange/hub/HubModel.h"
#include "hub/Cases.h"
#include "hub/LocalHub.h"

#include <csignal>

using namespace strata;
using namespace strata::test;
namespace fs = std::filesystem;

class HubDownloadTest : public QObject {
    Q_OBJECT

    struct Cancelled {};

    std::unique_ptr<Scratch> m_home;
    std::unique_ptr<LocalHub> m_hub;

    fs::path cached(const std::string& path) const { return *m_home / "hub/models--ann--net" / path; }
    fs::path blob() const { return cached("blobs/" + m_hub->hashOf("model.safetensors")); }
    fs::path partial() const { return blob().string() + ".incomplete"; }
    const std::string& weights() const { return m_hub->files.at("model.safetensors"); }

    static ImportedModel fetched(const Progress& progress = {})
    {
        const HubModel model("hf:ann/net");
        return model.read(model.input(), progress);
    }

    template <typename Failure>
    static std::string failureOf()
    {
        try {
            fetched();
        } catch (const Failure& failure) {
            return failure.what();
        }
        return "no failure";
    }

    static void cancelPartWay()
    {
        const auto cancel = [](std::string_view task, std::int64_t done, std::int64_t /*total*/) {
            if (task.starts_with("Downloading") && done > 0)
                throw Cancelled();
        };
        QVERIFY_THROWS_EXCEPTION(Cancelled, fetched(cancel));
    }

private slots:
    void init()
    {
        m_home = std::make_unique<Scratch>();
        m_hub = std::make_unique<LocalHub>();
        for (const fs::directory_entry& file : fs::directory_iterator(HubCase("resnet18").saveIn(*m_home)))
            m_hub->files[file.path().filename()] = readFile(file.path());
        m_hub->files["README.md"] = "---\ntags:\n- vision\nlicense: 'mit'\n---\nlicense: none\n";
        for (const char* name : {"HF_HUB_OFFLINE", "HF_HUB_CACHE", "HUGGINGFACE_HUB_CACHE", "HF_TOKEN", "HF_TOKEN_PATH",
                                 "HF_HUB_DISABLE_IMPLICIT_TOKEN"})
            qunsetenv(name);
        qputenv("no_proxy", "127.0.0.1");
        qputenv("HF_HOME", m_home->path().c_str());
        qputenv("HF_ENDPOINT", m_hub->front.url().c_str());
    }

    void asksFirstAndFillsTheCache()
    {
        const HubModel model("hf:ann/net");
        QCOMPARE(model.licence(), "mit");
        QCOMPARE(model.missingBytes(), std::ssize(weights()));
        QCOMPARE(m_hub->store.takeRequests(), "");

        const ImportedModel imported = model.read(model.input());
        QCOMPARE(imported.experiment.description, "From hf:ann/net, at commit aaaaaaaaaaaa. Its licence is mit.");
        QCOMPARE(imported.weights.at("scores.bias"), namedNoise("fc.bias", {5}));
        QCOMPARE(readFile(cached("refs/main")), m_hub->commit);
        QCOMPARE(fs::read_symlink(cached("snapshots/" + m_hub->commit + "/model.safetensors")),
                 "../../blobs" / blob().filename());
        QCOMPARE(model.missingBytes(), 0);

        m_hub->front.takeRequests();
        fetched();
        QVERIFY(m_hub->front.takeRequests().find("GET") == std::string::npos);
    }

    void checksTheConfigBeforeAnyWeights()
    {
        m_hub->files["config.json"] = R"({"architectures": ["BertModel"]})";
        VERIFY_CONTAINS(failureOf<InputError>(), "ONNX");
        QVERIFY(m_hub->front.takeRequests().find("safetensors") == std::string::npos);
    }

    void fetchesNoPickle()
    {
        m_hub->files["pytorch_model.bin"] = weights();
        m_hub->files.erase("model.safetensors");
        VERIFY_CONTAINS(failureOf<InputError>(), "never reads a pickle");
        QVERIFY(m_hub->front.takeRequests().find(".bin") == std::string::npos);
    }

    void resumesAfterACancel()
    {
        cancelPartWay();
        const std::int64_t kept = hub::bytesAt(partial());
        QVERIFY(kept > 0 && kept < std::ssize(weights()));
        QCOMPARE(HubModel("hf:ann/net").missingBytes(), std::ssize(weights()) - kept);
        fetched();
        VERIFY_CONTAINS(m_hub->store.takeRequests(), fmt::format("Range: bytes={}-", kept));
        QVERIFY(readFile(blob()) == weights() && !fs::exists(partial()));
    }

    void startsAgainWhereItCannotResume()
    {
        cancelPartWay();
        m_hub->knowsRanges = false;
        fetched();
        QVERIFY(readFile(blob()) == weights());

        m_hub->knowsRanges = true;
        fs::remove(blob());
        writeFileAtomically(partial(), "not the start of it");
        fetched();
        QVERIFY(readFile(blob()) == weights());
    }

    void outlastsDroppedConnections()
    {
        m_hub->dropsAfter = 0;
        VERIFY_CONTAINS(failureOf<HubUnreachable>(), "stopped at 0");
        m_hub->dropsAfter = weights().size() / 3;
        fetched();
        QVERIFY(readFile(blob()) == weights());
    }

    void verifiesDownloadsAndTheCache()
    {
        m_hub->damagesWeights = true;
        VERIFY_CONTAINS(failureOf<std::runtime_error>(), "checksum");
        QVERIFY(!fs::exists(blob()) && !fs::exists(partial()));

        m_hub->damagesWeights = false;
        fetched();
        std::string damaged = weights();
        ++damaged[damaged.size() - 4];
        writeFileAtomically(blob(), damaged);
        qputenv("HF_HUB_OFFLINE", "1");
        VERIFY_CONTAINS(failureOf<HubUnreachable>(), "is damaged");
        qunsetenv("HF_HUB_OFFLINE");
        fetched();
        QVERIFY(readFile(blob()) == weights());
    }

    void worksOfflineFromTheCache()
    {
        qputenv("HF_HUB_OFFLINE", "1");
        VERIFY_CONTAINS(failureOf<HubUnreachable>(), "HF_HUB_OFFLINE is set");
        QCOMPARE(m_hub->front.takeRequests(), "");
        qunsetenv("HF_HUB_OFFLINE");
        m_hub->status = "503 Unavailable";
        VERIFY_CONTAINS(failureOf<HubUnreachable>(), "from scratch");

        m_hub->status.clear();
        const Tensors online = fetched().weights;
        // A newer commit that is only half there must not displace it.
        m_hub->commit = std::string(40, 'b');
        ++m_hub->files["model.safetensors"].back();
        cancelPartWay();
        m_hub->status = "no status line";
        const ImportedModel offline = fetched();
        QVERIFY(offline.weights == online);
        VERIFY_CONTAINS(offline.notes.front(), "cannot be reached");
    }

    void showsTheTokenToTheHubAlone()
    {
        m_home->write("token", "hf_stored\n");
        fetched();
        VERIFY_CONTAINS(m_hub->front.takeRequests(), "Authorization: Bearer hf_stored\r\n");
        const std::string elsewhere = m_hub->store.takeRequests();
        QVERIFY(elsewhere.starts_with("GET") && elsewhere.find("hf_stored") == std::string::npos);

        qputenv("HF_TOKEN", "hf_given");
        m_hub->status = "401 Unauthorized";
        VERIFY_CONTAINS(inputErrorOf([] { const HubModel model("hf:ann/gated"); }), "check your token");
        VERIFY_CONTAINS(m_hub->front.takeRequests(), "Bearer hf_given\r\n");
    }

    void noNameLeadsOutOfTheCache()
    {
        for (const char* name : {"hf:", "hf:net", "hf:../net", "hf:ann/..", "hf:ann/net/more", "hf:ann/net@../main",
                                 "hf:ann/net@", "hf:ann/a--b", "hf:ann/net?x"})
            VERIFY_CONTAINS(inputErrorOf([&] { const HubModel model(name); }), "hf:OWNER/NAME");
        QCOMPARE(m_hub->front.takeRequests(), "");
        m_hub->commit = "../../../outside";
        VERIFY_CONTAINS(failureOf<HubUnreachable>(), "names no commit");
        QVERIFY(!fs::exists(*m_home / "hub") && !fs::exists(*m_home / "outside"));
    }

    void commandWaitsForAnotherWriterAndStops()
    {
        const QStringList command{"import", "hf:ann/net@v1", "--to", "net.json"};
        {
            const hub::BlobLock lock(*m_home / "hub/.locks/models--ann--net" / (blob().filename().string() + ".lock"),
                                     {});
            Program program(*m_home, command);
            QTRY_VERIFY_WITH_TIMEOUT(fs::exists(cached("snapshots/" + m_hub->commit + "/README.md")), 60'000);
            program.sendSignal(SIGINT);
            VERIFY_STATUS(program.wait(), 128 + SIGINT);
            QVERIFY(!fs::exists(*m_home / "net.json") && !fs::exists(blob()));
        }
        const Outcome outcome = runCli(*m_home, command);
        VERIFY_STATUS(outcome, 0);
        VERIFY_CONTAINS(outcome.errors, "Licence: mit.");
        VERIFY_CONTAINS(m_hub->front.takeRequests(), "GET /ann/net/resolve/v1/model.safetensors");
        QCOMPARE(loadExperiment(*m_home / "net.json").training.settings.text("init"), "net.safetensors");
    }
};

STRATA_TEST(HubDownloadTest)
#include "HubDownloadTest.moc"
