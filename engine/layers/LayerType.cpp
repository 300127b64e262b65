#include "layers/LayerType.h"

#include "settings/SettingKinds.h"

namespace strata {
namespace {

Schema withFromSetting(Schema schema)
{
    schema.settings.push_back(setting::make(SettingKind::Link, "from", "Reads from", {}, {},
                                            "The earlier layer whose output it reads, in place of the one before it."));
    return schema;
}

} // namespace

LayerType::LayerType(LayerFamily itsFamily, Schema itsSchema, LayerTraits itsTraits)
    : family(itsFamily), schema(withFromSetting(std::move(itsSchema))), traits(itsTraits)
{
}

} // namespace strata
