#include "suggest/Pretrained.h"

#include "core/Error.h"
#include "exchange/Destination.h"
#include "exchange/hub/HubModel.h"
#include "graph/Plan.h"

#include <algorithm>
#include <map>

namespace strata {
namespace {

PretrainedModel listed(const std::string& owner, const std::string& name, std::int64_t bytes)
{
    static const std::map<std::string_view, std::string_view> files{
#include <PretrainedFiles.inc>
    };
    return {.source = fmt::format("hf:{}/{}", owner, name),
            .licence = "apache-2.0",
            .bytes = bytes,
            .experiment = parseExperiment(files.at(name), name + ".json")};
}

} // namespace

const std::vector<PretrainedModel>& pretrainedModels()
{
    static const std::vector<PretrainedModel> models{listed("timm", "convnext_tiny.in12k_ft_in1k", 114'374'272),
                                                     listed("facebook", "dinov2-small", 88'249'960),
                                                     listed("google", "vit-base-patch16-224", 346'293'852),
                                                     listed("timm", "efficientnet_b0.ra_in1k", 21'355'344),
                                                     listed("timm", "resnet50.a1_in1k", 102'469'840),
                                                     listed("timm", "mobilenetv3_large_100.ra_in1k", 22'058'321),
                                                     listed("timm", "resnet18.a1_in1k", 46'807'446)};
    return models;
}

Download downloadOf(const PretrainedModel& model, const Progress& progress)
{
    const HubModel hub(model.source, progress);
    return {hub.missingBytes(), hub.licence()};
}

Ranking modelsForPictures()
{
    Ranking ranking;
    for (const PretrainedModel& model : pretrainedModels())
        ranking.push_back(&model);
    return ranking;
}

Ranking encodersForMasks()
{
    Ranking ranking;
    for (const char* name : {"resnet18", "mobilenetv3", "efficientnet", "resnet50", "convnext"}) {
        ranking.push_back(&*std::ranges::find_if(pretrainedModels(), [&](const PretrainedModel& model) {
            return model.source.find(name) != std::string::npos;
        }));
    }
    return ranking;
}

std::pair<const PretrainedModel*, Download> bestAvailable(const Ranking& ranking, const Progress& progress)
{
    std::exception_ptr firstFailure;
    bool isOnline = true;
    for (const PretrainedModel* model : ranking) {
        try {
            // Each try at a hub that does not answer takes seconds.
            if (isOnline || isInHubCache(model->source))
                return {model, downloadOf(*model, progress)};
        } catch (const std::runtime_error& error) {
            isOnline = isOnline && dynamic_cast<const InputError*>(&error) != nullptr; // A mirror may lack some models.
            firstFailure = firstFailure ? firstFailure : std::current_exception();
        }
    }
    std::rethrow_exception(firstFailure);
}

Experiment withWeightsOf(const PretrainedModel& model, Experiment experiment, const std::filesystem::path& file,
                         const Progress& progress)
{
    Tensors weights = HubModel(model.source, progress).read(experiment.model.input, progress).weights;
    Model features = model.experiment.model;
    features.input = experiment.model.input;

    // Its own head stays behind, even if it happens to have as many outputs as the new one.
    Tensors kept;
    for (const PlannedTensor& tensor : analyse(features).tensors) {
        const auto found = weights.find(tensor.name);
        if (found == weights.end() || found->second.shape != tensor.shape) {
            throw InputError(
                "{} is no longer the model that Strata knows: it lacks {}. Import it, and let suggest keep "
                "that model.",
                model.source, tensor.name);
        }
        kept.insert(weights.extract(found));
    }
    report(progress, "Writing the weights", 0);
    const std::filesystem::path written = weightsBeside(file, kept);
    if (std::error_code absent; !std::filesystem::exists(written, absent))
        writeSafetensors(written, kept);
    const bool isBeside = std::filesystem::absolute(written).parent_path() == experiment.folder;
    experiment.training.settings.set("init",
                                     (isBeside ? written.filename() : std::filesystem::absolute(written)).string());
    return experiment;
}

} // namespace strata
