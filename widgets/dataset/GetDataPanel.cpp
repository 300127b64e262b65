#include "dataset/GetDataPanel.h"

#include "common/Controls.h"
#include "common/Icons.h"
#include "core/Text.h"
#include "dataset/Downloader.h"
#include "session/ProgressRow.h"

#include <QBoxLayout>
#include <QGridLayout>
#include <QPushButton>
#include <QStandardPaths>

namespace strata {

DownloadCatalogue publicCatalogue()
{
    const QString folder = QStandardPaths::writableLocation(QStandardPaths::AppLocalDataLocation);
    return {.datasets = publicDatasets(), .folder = std::filesystem::path(folder.toStdString()) / "datasets"};
}

GetDataPanel::GetDataPanel(DownloadCatalogue catalogue, QWidget* parent)
    : QWidget(parent),
      m_catalogue(std::move(catalogue)),
      m_downloader(new Downloader(this)),
      m_progress(new ProgressRow),
      m_notice(new Notice)
{
    auto* place = new PlainLabel(tr("Downloads come from their makers or a mirror, are verified, and are kept in %1.")
                                     .arg(QString::fromStdString(m_catalogue.folder.string())),
                                 PlainLabel::Role::Muted);
    place->setWordWrap(true);
    place->setMinimumWidth(1);
    m_notice->setDismissible(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(spacing::wide, spacing::wide, spacing::wide, spacing::wide);
    layout->setSpacing(spacing::normal);
    for (std::size_t index = 0; index < m_catalogue.datasets.size(); ++index)
        layout->addWidget(createCard(index));
    layout->addWidget(m_progress);
    layout->addWidget(m_notice);
    layout->addWidget(place);
    layout->addStretch();

    connect(m_downloader, &Downloader::progressed, m_progress, &ProgressRow::setProgress);
    connect(m_downloader, &Downloader::finished, this, [this] {
        setBusy(false);
        emit chosen(QString::fromStdString(folderOf(m_current).string()));
    });
    connect(m_downloader, &Downloader::failed, this, [this](const QString& message) {
        setBusy(false);
        m_notice->showMessage(Notice::Kind::Error, message);
    });
    connect(m_progress, &ProgressRow::cancelled, this, [this] {
        m_downloader->cancel();
        setBusy(false);
    });
    setBusy(false);
}

QWidget* GetDataPanel::createCard(std::size_t index)
{
    const PublicDataset& dataset = m_catalogue.datasets[index];
    auto* description = new PlainLabel(QString::fromStdString(dataset.description), PlainLabel::Role::Muted);
    description->setWordWrap(true);
    auto* button = new QPushButton;
    button->setObjectName(QString::fromStdString(dataset.key));
    button->setAccessibleDescription(QString::fromStdString(dataset.title));
    button->setMinimumWidth(130);
    m_buttons.push_back(button);
    connect(button, &QPushButton::clicked, this, [this, index] { get(index); });

    auto* card = new QFrame;
    card->setProperty("role", "card");
    auto* layout = new QGridLayout(card);
    layout->setVerticalSpacing(2);
    layout->setHorizontalSpacing(spacing::wide);
    layout->setColumnStretch(0, 1);
    layout->addWidget(new PlainLabel(QString::fromStdString(dataset.title), PlainLabel::Role::Heading), 0, 0);
    layout->addWidget(description, 1, 0);
    layout->addWidget(button, 0, 1, 2, 1);
    return card;
}

void GetDataPanel::get(std::size_t index)
{
    m_notice->clear();
    if (isInstalled(m_catalogue.datasets[index], folderOf(index))) {
        emit chosen(QString::fromStdString(folderOf(index).string()));
        return;
    }
    m_current = index;
    setBusy(true);
    m_downloader->start(m_catalogue.datasets[index], folderOf(index));
}

void GetDataPanel::setBusy(bool busy)
{
    m_progress->setVisible(busy);
    for (std::size_t index = 0; index < m_buttons.size(); ++index) {
        std::int64_t bytes = 0;
        for (const RemoteFile& file : m_catalogue.datasets[index].files)
            bytes += file.bytes;
        const bool here = isInstalled(m_catalogue.datasets[index], folderOf(index));
        m_buttons[index]->setText(here ? tr("Use") : tr("Get, %1").arg(QString::fromStdString(formatBytes(bytes))));
        m_buttons[index]->setIcon(icon(here ? "check" : "download"));
        m_buttons[index]->setEnabled(here || !busy);
    }
}

} // namespace strata
