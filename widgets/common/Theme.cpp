#include "common/Theme.h"

#include "layers/Catalogue.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QPalette>
#include <QProxyStyle>
#include <QWidget>

#include <array>

namespace strata {
namespace {

struct Shades {
    QRgb light;
    QRgb dark;

    QColor current() const { return Theme::instance().mode() == Theme::Mode::Light ? light : dark; }
};

const Colours lightColours{.window = 0xf4f5f7,
                           .surface = 0xffffff,
                           .hover = 0xeaecf0,
                           .selection = 0xe0e9fc,
                           .border = 0xd9dce3,
                           .text = 0x1c2130,
                           .mutedText = 0x636b7c,
                           .accent = 0x2f62d9,
                           .onAccent = 0xffffff,
                           .success = 0x13795b,
                           .warning = 0x9a6200,
                           .error = 0xc5303a};

const Colours darkColours{.window = 0x17191f,
                          .surface = 0x1f222a,
                          .hover = 0x2a2e38,
                          .selection = 0x29385a,
                          .border = 0x363b47,
                          .text = 0xe4e7ee,
                          .mutedText = 0x99a1b2,
                          .accent = 0x6f9bff,
                          .onAccent = 0x0f1626,
                          .success = 0x4cc79c,
                          .warning = 0xe8b04c,
                          .error = 0xff7b82};

/// What a style sheet cannot say.
class BaseStyle : public QProxyStyle {
public:
    BaseStyle() : QProxyStyle("Fusion") {}

    int styleHint(StyleHint hint, const QStyleOption* option, const QWidget* widget,
                  QStyleHintReturn* answer) const override
    {
        // Scrolling through a form must not change the choices that pass under the pointer.
        if (hint == SH_ComboBox_AllowWheelScrolling || hint == SH_DialogButtonBox_ButtonsHaveIcons)
            return 0;
        return QProxyStyle::styleHint(hint, option, widget, answer);
    }
};

QPalette makePalette(const Colours& colours)
{
    QPalette palette(colours.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, colours.text);
        palette.setColor(QPalette::Disabled, role, blend(colours.text, colours.window, 0.4));
    }
    for (const auto role : {QPalette::Base, QPalette::Button, QPalette::ToolTipBase})
        palette.setColor(role, colours.surface);
    palette.setColor(QPalette::Window, colours.window);
    palette.setColor(QPalette::AlternateBase, blend(colours.window, colours.surface, 0.6));
    palette.setColor(QPalette::Highlight, colours.selection);
    palette.setColor(QPalette::Link, colours.accent);
    palette.setColor(QPalette::Mid, colours.border);
    palette.setColor(QPalette::PlaceholderText, colours.mutedText);
    return palette;
}

QString makeStyleSheet(const Colours& colours)
{
    QFile file(":/theme/style.qss");
    file.open(QIODevice::ReadOnly);
    QString sheet = QString::fromUtf8(file.readAll());
    const std::initializer_list<std::pair<const char*, QColor>> names{
        {"window", colours.window},
        {"surface", colours.surface},
        {"hover", colours.hover},
        {"selection", colours.selection},
        {"border", colours.border},
        {"text", colours.text},
        {"muted", colours.mutedText},
        {"disabled", blend(colours.text, colours.window, 0.4)},
        {"handle", blend(colours.text, colours.window, 0.25)},
        {"accent", colours.accent},
        {"pressedAccent", blend(colours.text, colours.accent, 0.2)},
        {"onAccent", colours.onAccent},
        {"success", colours.success},
        {"warning", colours.warning},
        {"error", colours.error},
        {"noteGround", blend(colours.accent, colours.surface, 0.1)},
        {"successGround", blend(colours.success, colours.surface, 0.12)},
        {"warningGround", blend(colours.warning, colours.surface, 0.12)},
        {"errorGround", blend(colours.error, colours.surface, 0.1)}};
    for (const auto& [name, colour] : names)
        sheet.replace(QString("@%1@").arg(name), colour.name());
    return sheet;
}

} // namespace

Theme& Theme::instance()
{
    static Theme theme;
    return theme;
}

void Theme::apply(Mode mode)
{
    m_mode = mode;
    if (qApp->styleSheet().isEmpty()) {
        QApplication::setStyle(new BaseStyle);
        if (QFontDatabase::hasFamily("Inter")) {
            QFont font("Inter");
            font.setPointSizeF(9.5);
            QApplication::setFont(font);
        }
    }
    QApplication::setPalette(makePalette(colours()));
    qApp->setStyleSheet(makeStyleSheet(colours()));
    emit changed();
}

const Colours& Theme::colours()
{
    return instance().mode() == Mode::Light ? lightColours : darkColours;
}

QColor Theme::familyColour(LayerFamily family)
{
    switch (family) {
    case LayerFamily::Convolution: return Shades{0x4f7fd0, 0x729ce4}.current();
    case LayerFamily::Dense: return Shades{0x8d6bc4, 0xab8fdd}.current();
    case LayerFamily::Recurrent: return Shades{0xc4679a, 0xdc8bb7}.current();
    case LayerFamily::Attention: return Shades{0xc95f66, 0xe08a90}.current();
    case LayerFamily::Normalisation: return Shades{0x3f9f8c, 0x5bbca9}.current();
    case LayerFamily::Activation: return Shades{0xcf9a3a, 0xdcb262}.current();
    case LayerFamily::Pooling: return Shades{0x48a3c4, 0x6bbcd9}.current();
    case LayerFamily::Dropout: return Shades{0xcc7a5c, 0xdf977c}.current();
    case LayerFamily::Reshape: return Shades{0x86a052, 0xa1ba70}.current();
    case LayerFamily::Merge:
    case LayerFamily::Container: break;
    }
    return Shades{0x7f889b, 0x8d96a9}.current();
}

QColor Theme::seriesColour(int index)
{
    // After Okabe and Ito, with the lightness moved so that each stands out from its ground.
    static constexpr std::array<Shades, 8> series{{{0x0072b2, 0x56b4e9},
                                                   {0xd55e00, 0xf58a3c},
                                                   {0x009e73, 0x2fc79b},
                                                   {0xc2609a, 0xe08fbe},
                                                   {0xc98a00, 0xf0e442},
                                                   {0x3fa5df, 0x4a82e0},
                                                   {0x5a4a9c, 0xb0a4ee},
                                                   {0x555b66, 0xc2c7d1}}};
    return series[index % series.size()].current();
}

QFont Theme::numberFont()
{
    // Inter's digits differ in width unless a font feature is set, which Qt cannot do before 6.7.
    QFont font = QApplication::font();
    font.setFamilies({"Noto Sans", "DejaVu Sans", font.family()});
    font.setPointSizeF(font.pointSizeF() - 0.5);
    return font;
}

QColor blend(const QColor& colour, const QColor& ground, double share)
{
    const auto mix = [share](int top, int bottom) { return qRound(top * share + bottom * (1 - share)); };
    return {mix(colour.red(), ground.red()), mix(colour.green(), ground.green()), mix(colour.blue(), ground.blue())};
}

void setStyleProperty(QWidget* widget, const char* name, const QVariant& value)
{
    if (widget->property(name) == value)
        return;
    widget->setProperty(name, value);
    widget->style()->unpolish(widget);
    widget->style()->polish(widget);
    widget->update();
}

} // namespace strata
