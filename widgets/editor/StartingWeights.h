#pragma once

#include "network/Parameters.h"
#include "session/BackgroundTask.h"

#include <filesystem>
#include <optional>

namespace strata {

class Document;

/// Follows `training.init`: reads the stored shapes off the window's thread, and matches them to the model as it is.
class StartingWeights : public QObject {
    Q_OBJECT

public:
    explicit StartingWeights(const Document* document, QObject* parent = nullptr);

    /// Empty if the experiment starts fresh.
    std::filesystem::path source() const;
    /// None without a source, while it is read, and after an error.
    std::optional<WeightMatch> match() const;
    const std::map<std::string, Shape>& shapes() const { return m_stored.shapes; }
    /// Why source() cannot be read.
    QString error() const;

signals:
    /// The reading has ended, well or badly.
    void arrived();

private:
    struct Stored {
        std::filesystem::path source;
        std::map<std::string, Shape> shapes;
        QString error;
    };

    void follow();

    const Document* m_document;
    std::filesystem::path m_requested;
    Stored m_stored;
    BackgroundTask m_reading;
};

} // namespace strata
