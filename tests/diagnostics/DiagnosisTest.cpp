#include "Clinic.h"
#include "data/Loader.h"
#include "diagnostics/Recalibration.h"
#include "runs/loop/Validation.h"
#include "runs/start/Continuation.h"
#include "runs/start/Preparation.h"

using namespace strata;
using namespace strata::test;

namespace {

constexpr const char* sluggishNorm =
    R"({"type": "dense", "units": 32}, {"type": "batch_norm", "decay": 0.9999}, {"type": "relu"},)";
constexpr const char* deepSigmoids =
    R"({"type": "block", "name": "deep", "repeat": 10, "layers": [{"type": "dense", "units": 8}, {"type": "sigmoid"}]},)";

RunRequest overfitting(Clinic& clinic, int epochs)
{
    clinic.useTable({.rows = 200, .signal = 0.7});
    return clinic.request(hiddenLayer, fmt::format(R"("learning_rate": 0.01, "batch_size": 16, "epochs": {})", epochs));
}

} // namespace

/// Each fault is provoked by a real run.
class DiagnosisTest : public QObject {
    Q_OBJECT

private slots:
    void healthyRunsRaiseNothing_data()
    {
        QTest::addColumn<QString>("setting");
        for (const char* setting : {"training.seed=2", "training.loss=binary_cross_entropy", "training.loss=mse",
                                    "training.label_smoothing=0.2", "training.class_weights=[1,9]", "data.validation=0",
                                    "training.validate_every=30", "training.learning_rate=0.00005"})
            QTest::newRow(setting) << setting;
    }

    void healthyRunsRaiseNothing()
    {
        QFETCH(QString, setting);
        Clinic clinic;
        clinic.useTable({.rows = 2000});
        QCOMPARE(clinic.run(clinic.request(normalisedLayer, R"("steps": 400)", {setting.toStdString()})).steps, 400);
        QCOMPARE(clinic.topics(), "");
    }

    void statisticsThatLagAreMeasured()
    {
        Clinic clinic;
        clinic.useTable({.offset = 20});
        clinic.run(clinic.request(sluggishNorm, R"("learning_rate": 0.01, "epochs": 20)"));
        QCOMPARE(clinic.topics(), "batch_norm_gap");
        QCOMPARE(clinic.findings[0].level, RunMessage::Level::Note);
        const std::string evidence = clinic.findings[0].evidence;
        VERIFY_CONTAINS(evidence, "The same 256 training samples");

        clinic.run(clinic.request(sluggishNorm, R"("learning_rate": 0.01, "epochs": 20, "recalibrate": false)"));
        QCOMPARE(clinic.topics(), "batch_norm_gap");
        QCOMPARE(clinic.findings[0].level, RunMessage::Level::Warning);
        QCOMPARE(clinic.findings[0].evidence, evidence);
        VERIFY_CONTAINS(clinic.findings[0].advice, "Recalibrate");

        clinic.run(clinic.request(normalisedLayer, R"("learning_rate": 0.001, "epochs": 20)"));
        QCOMPARE(clinic.topics(), "");
    }

    void recalibrationClosesTheGap()
    {
        Clinic clinic;
        clinic.useTable({.offset = 20});
        Preparation run(clinic.request(sluggishNorm, R"("learning_rate": 0.01, "steps": 100, "weight_average": 0.9)"));
        Loader loader(run.dataset(), run.experiment().training);
        while (run.trainer().stepsDone() < 100)
            run.trainer().step(*loader.next());
        Validation validation(run.experiment(), run.dataset(), run.trainer());
        QVERIFY(validation.score({}, nullptr).at("validation/accuracy") < 0.8);

        // Stopped at any point, it leaves everything as it was.
        const Tensors before = run.trainer().saveState();
        Recalibration recalibration(run.experiment(), run.dataset(), run.trainer(), {});
        std::int64_t samples = 0;
        for (int allowed = 1; samples == 0; allowed += 1 + allowed / 4) {
            QVERIFY(run.trainer().saveState() == before);
            int polls = 0;
            const auto poll = [&] {
                if (++polls > allowed)
                    throw StopRequested{};
            };
            try {
                samples = recalibration.resetMovingAverages(poll);
            } catch (const StopRequested&) {
                samples = 0;
            }
        }
        QCOMPARE(samples, 320);
        QVERIFY(validation.score({}, nullptr).at("validation/accuracy") > 0.95);
        QVERIFY(validation.score({}, nullptr).at("validation_average/accuracy") > 0.95);
    }

    void divergenceNamesTheLayerAndTheCheckpoint()
    {
        Clinic clinic;
        const RunRecord record = clinic.run(clinic.request(hiddenLayer, R"("optimizer": {"type": "sgd"}, "epochs": 5,
            "learning_rate": {"type": "piecewise", "boundaries": [12], "values": [0.01, 1e30]}, "monitoring": false)"));
        QCOMPARE(record.state, RunState::Diverged);
        QCOMPARE(clinic.topics(), "divergence");
        QCOMPARE(clinic.findings[0].step, 15);
        VERIFY_CONTAINS(clinic.findings[0].evidence, "not finite is scores; before it, that of relu");
        VERIFY_CONTAINS(clinic.findings[0].advice, "checkpoint of step 10 at a lower learning rate");
    }

    void slowInputNamesItsStage()
    {
        Clinic clinic;
        clinic.stopsAtAFinding = true;
        const RunRequest request = clinic.request(
            R"({"type": "global_avg_pool"},)", R"("steps": 5000, "batch_size": 8)",
            {"model.input=[128,128,3]", R"(data.train={"synthetic": "blobs", "count": 40000})", "data.validation=0",
             R"(data.augment=[{"type": "flip"}, {"type": "rotate"}, {"type": "rotate"}, {"type": "rotate"}])",
             R"(training.learning_rate={"type": "constant", "value": 0.01, "warmup": 5000})"});
        clinic.run(request);
        QCOMPARE(clinic.topics(), "slow_input");
        VERIFY_CONTAINS(clinic.findings[0].text, "mostly for the augmentation step rotate");
        const Snapshot& last = clinic.snapshots.back();
        QVERIFY(last.inputSeconds.at("rotate") > last.inputSeconds.at("flip"));
        QVERIFY(last.waitSeconds > 0);
    }

    void overfittingNamesTheBestEpoch()
    {
        Clinic clinic;
        const RunRequest request = overfitting(clinic, 30);
        clinic.run(request);
        QCOMPARE(clinic.topics(), "overfitting");
        const std::vector<MetricPoint> losses = readMetrics(request.folder / "metrics.csv").at("validation/loss");
        VERIFY_CONTAINS(clinic.findings[0].text,
                        fmt::format("was epoch {}.", std::ranges::min(losses, {}, &MetricPoint::value).epoch));
    }

    void aSmallDataSetOverfitsWithinFewSteps()
    {
        Clinic clinic;
        clinic.useTable({.rows = 200, .signal = 0.7});
        clinic.run(clinic.request(hiddenLayer, R"("learning_rate": 0.03, "batch_size": 64, "steps": 90)"));
        QCOMPARE(clinic.topics(), "overfitting");
    }

    void aResumedRunRemembersItsCurvesAndItsFindings()
    {
        Clinic clinic;
        clinic.run(overfitting(clinic, 30));
        const std::vector<RunMessage> unbroken = clinic.findings;

        const RunRequest request = overfitting(clinic, 9);
        clinic.run(request);
        QCOMPARE(clinic.topics(), "");
        clinic.run(resumeRequest(RunFolder(request.folder), {"training.epochs=30"}));
        QVERIFY(clinic.findings == unbroken);
        clinic.run(resumeRequest(RunFolder(request.folder), {"training.epochs=40"}));
        QCOMPARE(clinic.topics(), "");
    }

    void aFindingIsWithdrawnOnceItStopsBeingTrue()
    {
        Clinic clinic;
        const RunRequest request = overfitting(clinic, 30);
        clinic.run(request);
        const RunMessage finding = clinic.findings.at(0);
        QVERIFY(!isWithdrawn(finding, RunFolder(request.folder).messages()));
        clinic.useTable({.rows = 200, .signal = 5});
        clinic.run(resumeRequest(RunFolder(request.folder), {"training.epochs=40"}));
        QVERIFY(isWithdrawn(finding, RunFolder(request.folder).messages()));
    }

    void labelsWithoutMeaningStayAtChance()
    {
        Clinic clinic;
        clinic.useTable({.rows = 4000, .signal = 0});
        clinic.run(clinic.request({}, R"("learning_rate": 0.01, "steps": 400)"));
        QCOMPARE(clinic.topics(), "stuck_at_chance");
        VERIFY_CONTAINS(clinic.findings[0].evidence, "alone gives 0.693");
    }

    void aRareClassIsNeverPredicted()
    {
        Clinic clinic;
        clinic.useTable({.rows = 2000, .signal = 0.1, .rareEvery = 20});
        clinic.run(clinic.request({}, R"("learning_rate": 0.05, "steps": 200)"));
        QCOMPARE(clinic.topics(), "single_class");
        VERIFY_CONTAINS(clinic.findings[0].text, "\"usual\"");
        VERIFY_CONTAINS(clinic.findings[0].advice, "95% of the training data");

        clinic.run(clinic.request({}, R"("learning_rate": 0.05, "steps": 200)", {"data.balance=true"}));
        QCOMPARE(clinic.topics(), "");
    }

    void gradientsVanishInDeepSigmoids()
    {
        Clinic clinic;
        clinic.run(clinic.request(deepSigmoids, R"("optimizer": {"type": "sgd"}, "learning_rate": 0.1, "steps": 60)"));
        QCOMPARE(clinic.topics(), "vanishing_gradients");
        VERIFY_CONTAINS(clinic.findings[0].text, "reaches deep.0.dense");
        QVERIFY(clinic.findings[0].text.find("scores") == std::string::npos);
    }

    void layersThatAreNotMeantToLearnHaveNoVanishingGradient()
    {
        Clinic clinic;
        clinic.run(clinic.request(R"({"type": "dense", "name": "spare", "units": 4},
            {"type": "dense", "from": "input", "units": 8, "rate_scale": 0}, {"type": "tanh"},)",
                                  R"("optimizer": {"type": "sgd"}, "learning_rate": 0.1, "steps": 60)"));
        QCOMPARE(clinic.topics(), "");
    }

    void aHealthyTransformerRaisesNothing()
    {
        Clinic clinic;
        clinic.useTable({.rows = 2000});
        clinic.run(clinic.request(R"({"type": "reshape", "shape": [8, 1]}, {"type": "dense", "units": 8},
            {"type": "tokens", "class_token": true}, {"type": "block", "repeat": 2, "layers": [
                {"type": "branches", "merge": "add", "branches": [
                    [{"type": "layer_norm"}, {"type": "attention", "heads": 2}, {"type": "scale", "initial": 1e-5}], []]}]},
            {"type": "layer_norm"}, {"type": "take"},)",
                                  R"("optimizer": {"type": "adamw"}, "learning_rate": 0.003, "steps": 120)"));
        QCOMPARE(clinic.topics(), "");
    }

    void divergenceNamesWhatTheLayerReads()
    {
        Clinic clinic;
        clinic.run(clinic.request(std::string(hiddenLayer) + R"({"type": "tanh", "name": "spare"},)",
                                  R"("optimizer": {"type": "sgd"}, "epochs": 5, "monitoring": false,
            "learning_rate": {"type": "piecewise", "boundaries": [12], "values": [0.01, 1e30]})",
                                  {"model.layers.scores.from=relu"}));
        VERIFY_CONTAINS(clinic.findings.at(0).evidence, "not finite is scores; before it, that of relu");
    }

    void aHighRateKillsUnits()
    {
        Clinic clinic;
        clinic.useTable({.offset = 20});
        clinic.run(clinic.request(hiddenLayer, R"("learning_rate": 1, "steps": 60)"));
        QCOMPARE(clinic.topics(), "dead_units");
        VERIFY_CONTAINS(clinic.findings[0].evidence, "of 32 in relu");
    }
};

STRATA_TEST(DiagnosisTest)
#include "DiagnosisTest.moc"
