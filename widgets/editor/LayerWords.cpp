#include "editor/LayerWords.h"

#include <QCoreApplication>
#include <QRegularExpression>

#include <algorithm>

namespace strata {

namespace {

struct VariantTitles {
    Q_DECLARE_TR_FUNCTIONS(LayerPalette)
};

QString bareWord(const QString& text)
{
    static const QRegularExpression punctuation(R"([\W_])", QRegularExpression::UseUnicodePropertiesOption);
    return text.toLower().remove(punctuation);
}

/// "torch.nn.Conv2d(3, 8)" gives "conv", and so does "conv2" on the way there.
QString searchedWord(const QString& search)
{
    static const QRegularExpression dimensions("(?<=[a-z]{2})[123](d|$)");
    return bareWord(search.section('(', 0, 0).section('.', -1)).remove(dimensions);
}

} // namespace

Layer LayerWords::makeVariant() const
{
    Layer layer = makeLayer(type());
    const QString assignment = key.section(' ', 1);
    const Setting& setting = *layer.settings.schema().find(assignment.section('=', 0, 0).toStdString());
    layer.settings.set(setting.key, parseValue(setting, assignment.section('=', 1).toStdString()));
    return layer;
}

const std::vector<LayerWords>& layerWords()
{
    static const std::vector<LayerWords> table{
        {"conv", "cnn atrous dilated", "depthwiseconv separableconv groupedconv patchembedding"},
        {"conv kernel=1", "pointwise pointwiseconv 1x1", "projection", VariantTitles::tr("Convolution, size 1")},
        {"conv_transpose", "deconv deconvolution transposedconv transposeconv upconv", "upsample"},
        {"dense", "linear fc fullyconnected gemm innerproduct affine", "mlp head classifier projection matmul"},
        {"lstm", "rnn recurrent longshorttermmemory"},
        {"lstm bidirectional=true", "bilstm bidirectional", "", VariantTitles::tr("LSTM, both ways")},
        {"gru", "gatedrecurrentunit", "rnn recurrent"},
        {"gru bidirectional=true", "bigru", "bidirectional", VariantTitles::tr("GRU, both ways")},
        {"attention", "multihead multiheadattention mha mhsa selfattention sdpa scaleddotproductattention attn",
         "transformer"},
        {"attention causal=true", "causal causalattention maskedattention", "", VariantTitles::tr("Attention, causal")},
        {"batch_norm", "bn norm batchnormalization batchnormalisation syncbatchnorm"},
        {"group_norm", "gn groupnormalization groupnormalisation", "instancenorm instancenormalization"},
        {"layer_norm", "ln layernormalization layernormalisation"},
        {"scale", "layerscale gamma"},
        {"bias", "biasadd"},
        {"relu", "rectifier activation nonlinearity"},
        {"relu6", "", "clip clamp hardtanh"},
        {"leaky_relu", "lrelu"},
        {"prelu", "parametricrelu"},
        {"sigmoid", "logistic"},
        {"hard_sigmoid", "hsigmoid"},
        {"tanh", "hyperbolictangent"},
        {"gelu", "gaussianerrorlinearunit"},
        {"gelu_tanh", "gelunew fastgelu approximategelu"},
        {"silu", "swish"},
        {"hard_swish", "hswish hardsilu"},
        {"softmax", "probabilities"},
        {"elu", "exponentiallinearunit"},
        {"power", "pow sqrt square"},
        {"exp", "exponential"},
        {"abs", "absolute"},
        {"max_pool", "pool pooling maxpooling", "downsample"},
        {"avg_pool", "averagepool averagepooling avgpooling meanpool", "pooling downsample"},
        {"global_avg_pool", "gap globalaveragepool globalaveragepooling adaptiveavgpool", "pooling mean"},
        {"reduce", "mean reducemean"},
        {"reduce mode=sum", "reducesum", "sum", VariantTitles::tr("Reduce, sum")},
        {"reduce mode=max", "reducemax amax", "globalmaxpooling adaptivemaxpool", VariantTitles::tr("Reduce, maximum")},
        {"upsample", "interpolate resize resizing upsampling nearest upsamplingnearest", "unpool"},
        {"upsample mode=linear", "bilinear trilinear upsamplingbilinear", "interpolate resize",
         VariantTitles::tr("Upsample, linear")},
        {"dropout", "drop", "spatialdropout regularisation regularization"},
        {"flatten", "", "view reshape"},
        {"columns", "maptosequence", "crnn"},
        {"tokens", "positionalembedding positionembedding positionalencoding posembed cls clstoken classtoken",
         "embedding patchembedding vit"},
        {"take", "select gather index", "cls classtoken"},
        {"grid", "unpatchify", "unflatten"},
        {"slice", "split chunk narrow crop cropping"},
        {"shuffle", "channelshuffle"},
        {"reshape", "view unflatten squeeze unsqueeze"},
        {"transpose", "permute swapaxes"},
        {"pad", "padding zeropad zeropadding", "reflectionpad replicationpad circularpad constantpad"},
        {"expand", "broadcast broadcastto", "tile repeatvector"},
        {"rescale", "rescaling"},
        {"constant", "parameter"},
        {"matmul", "bmm dot", "einsum"},
        {"merge", "add sum skip skipconnection shortcut link", "residual"},
        {"merge mode=concat", "concat concatenate cat", "skip", VariantTitles::tr("Merge, concat")},
        {"merge mode=multiply", "multiply mul gate", "", VariantTitles::tr("Merge, multiply")},
        {"block", "sequential group repeat loop stage"},
        {"branches", "parallel inception", "residual skip shortcut add concatenate"},
        {"conv_norm_activation", "convbnrelu convbnact convblock cbr"},
        {"basic_residual", "residual resnet resblock basicblock residualblock", "skip shortcut"},
        {"bottleneck_residual", "bottleneck", "residualblock resnet"},
        {"squeeze_and_excitation", "se seblock senet squeezeexcitation squeezeexcite channelattention"},
        {"transformer_encoder", "transformer transformerencoderlayer transformerblock encoder vit", "attention bert"},
        {"unet_down", "unet down downblock", "downsample encoder"},
        {"unet_up", "up upblock decoder", "skip upsample"},
    };
    return table;
}

const LayerWords* findLayerWords(const QString& key)
{
    const auto found = std::ranges::find(layerWords(), key, &LayerWords::key);
    return found == layerWords().end() ? nullptr : &*found;
}

const QStringList& rareTypes()
{
    static const QStringList types = QString("slice shuffle reshape transpose pad expand reduce matmul constant bias "
                                             "rescale power exp abs elu softplus mish gelu_tanh erf")
                                         .split(' ');
    return types;
}

bool isRareType(const std::string& type)
{
    return rareTypes().contains(QString::fromStdString(type));
}

WordMatch matchWords(const QString& key, const QString& title, const QString& search)
{
    const QString word = searchedWord(search);
    if (word.isEmpty())
        return WordMatch::None;
    const LayerWords* words = findLayerWords(key);
    const QStringList titles{bareWord(key), bareWord(title)};
    const QStringList names = words ? words->names.split(' ') : QStringList();
    const auto anyBegins = [&](const QStringList& list) {
        return std::ranges::any_of(list, [&](const QString& one) { return one.startsWith(word); });
    };
    if (titles.contains(word))
        return WordMatch::Title;
    if (names.contains(word))
        return WordMatch::Name;
    if (anyBegins(titles))
        return WordMatch::TitleBegins;
    if (anyBegins(names))
        return WordMatch::NameBegins;
    if (words && anyBegins(words->related.split(' ')))
        return WordMatch::Related;
    return titles.filter(word).isEmpty() ? WordMatch::None : WordMatch::InTitle;
}

} // namespace strata
