#pragma once

#include "graph/Model.h"

#include <QStringList>

/// What PyTorch, Keras, ONNX and the literature call the entries of the palette.
namespace strata {

struct LayerWords {
    /// This is a layer's type, a ready block's key, or a variant of a type such as "merge mode=concat".
    QString key;
    /// These mean this entry and no other. They are in lower case, without underscores or an ending such as "2d".
    QString names;
    /// A search for one of these lists the entry too, after those that have it as a name.
    QString related;
    /// Only a variant has a title of its own.
    QString title;

    bool isVariant() const { return key.contains('='); }
    std::string type() const { return key.section(' ', 0, 0).toStdString(); }
    Layer makeVariant() const;
};

const std::vector<LayerWords>& layerWords();
/// Returns null for a key that has no other words.
const LayerWords* findLayerWords(const QString& key);

/// These types are there mainly for imported models, so lists show them last.
const QStringList& rareTypes();
bool isRareType(const std::string& type);

/// How well a search fits an entry, from best to worst.
enum class WordMatch { Title, Name, TitleBegins, NameBegins, Related, InTitle, InHelp, None };

/// Case, punctuation, a module such as "torch.nn." and an ending such as "2d" make no difference.
WordMatch matchWords(const QString& key, const QString& title, const QString& search);

} // namespace strata
