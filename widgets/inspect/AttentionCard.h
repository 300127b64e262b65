#pragma once

#include "evaluation/AttentionMaps.h"
#include "inspect/MapCard.h"

class QComboBox;

namespace strata {

/// The maps of a transformer's heads or layers, and the choice between them. It hides itself for any other model.
class AttentionCard : public MapCard {
    Q_OBJECT

public:
    /// One sample's maps, ready to be drawn. Any thread may make them.
    struct Pictures {
        /// `path` is the layer() that the maps were made for, and `sample` has the input as its first picture.
        Pictures(const AttentionMaps& maps, const Plan& plan, const std::string& path, const Tile& sample);

        /// It stands beside the sample, and is null if the steps have no place in it.
        QImage overall;
        QString caption;
        std::vector<Tile> tiles;
        QString note;
    };

    /// `choice` is an empty list, which the card takes over.
    explicit AttentionCard(QComboBox* choice);

    /// What is chosen stays, if the model has the same layers as the last.
    void offerLayers(const Plan& plan);
    /// Gives the chosen layer's path, an empty one for the rollout, or none for a model without attention.
    std::optional<std::string> layer() const;
    void setPictures(const Pictures& pictures);

private:
    QComboBox* m_choice;
    QStringList m_paths;
};

} // namespace strata
