#pragma once

#include "core/Files.h"
#include "exchange/Safetensors.h"
#include "support/Support.h"

#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>

#include <cmath>

/// The small models of cases.json, which cases.py writes.
namespace strata::test {

/// Gives the same values as noise() in cases.py.
inline Tensor namedNoise(const std::string& name, const Shape& shape)
{
    std::uint32_t seed = 0;
    for (const char byte : name)
        seed = seed * 31 + byte;
    double middle = 0;
    double range = 1;
    if (shape.size() > 1 && name.ends_with("weight")) {
        range = std::sqrt(7.5 * shape.front() / static_cast<double>(elementCount(shape)));
    } else if (shape.size() <= 1) {
        const bool isShift = name.ends_with("bias") || name.ends_with("mean");
        middle = isShift ? 0 : 1;
        range = isShift ? 0.1 : 0.25;
    }
    Tensor tensor{shape, std::vector<float>(elementCount(shape))};
    for (float& value : tensor.values) {
        std::uint32_t bits = seed++ * 2654435761U;
        bits = (bits ^ bits >> 15U) * 2246822519U;
        value = static_cast<float>(middle + range * ((bits ^ bits >> 13U) / 2147483648.0 - 1));
    }
    return tensor;
}

inline const QJsonObject& hubCases()
{
    static const QJsonObject cases =
        QJsonDocument::fromJson(QByteArray::fromStdString(readFile(sourcePath("tests/hub/cases.json")))).object();
    return cases;
}

inline QJsonObject jsonObjectOf(const char* text)
{
    return QJsonDocument::fromJson(text).object();
}

struct HubCase {
    explicit HubCase(const QString& name)
    {
        const QJsonObject stored = hubCases()[name].toObject();
        config = stored["config"].toObject();
        preprocessor = stored["preprocessor"].toObject();
        const QJsonObject shapes = stored["tensors"].toObject();
        for (const QString& tensor : shapes.keys()) {
            Shape shape;
            std::ranges::transform(shapes[tensor].toArray().toVariantList(), std::back_inserter(shape),
                                   [](const QVariant& size) { return size.toInt(); });
            tensors.emplace(tensor.toStdString(), namedNoise(tensor.toStdString(), shape));
        }
        std::ranges::transform(stored["outputs"].toArray().toVariantList(), std::back_inserter(outputs),
                               [](const QVariant& value) { return value.toFloat(); });
    }

    /// Sets the keys of that JSON object in the config.
    HubCase& with(const char* settings)
    {
        const QJsonObject changes = jsonObjectOf(settings);
        for (const QString& key : changes.keys())
            config[key] = changes[key];
        return *this;
    }

    /// Writes it in the hub's layout, and gives the folder.
    std::string saveIn(const Scratch& scratch) const
    {
        std::filesystem::remove_all(scratch / "model");
        scratch.write("model/config.json", QJsonDocument(config).toJson().toStdString());
        if (!preprocessor.isEmpty())
            scratch.write("model/preprocessor_config.json", QJsonDocument(preprocessor).toJson().toStdString());
        writeSafetensors(scratch / "model/model.safetensors", tensors);
        return scratch / "model";
    }

    QJsonObject config;
    QJsonObject preprocessor;
    Tensors tensors;
    /// The library gives these for the noise named "input".
    std::vector<float> outputs;
};

} // namespace strata::test
