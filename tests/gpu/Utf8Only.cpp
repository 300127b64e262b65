// check.sh links this in place of engine/text, as a GPU machine need not have ICU. Its experiments are all in UTF-8.
#include "text/Encoding.h"

std::string strata::decodeBytes(std::string_view bytes, const std::string& /*encoding*/, const std::string& /*name*/)
{
    return std::string(bytes);
}
