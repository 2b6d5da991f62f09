#include "tools/cli/plan_pictures.h"

#include <span>
#include <string_view>

#include "tools/cli/files/interrupts.h"

namespace inlay::cli {
namespace {

void store(OutputFile& file, std::string_view text) {
  file.write(std::as_bytes(std::span(text)));
  file.flush();
}

}  // namespace

PlanPictures::PlanPictures(const std::filesystem::path& html, const std::filesystem::path& svg) {
  if (!html.empty()) html_.emplace(html);
  if (!svg.empty()) svg_.emplace(svg);
}

void PlanPictures::write(const PlanReport& plan, const viewer::Annotations& annotations) {
  const DeferInterrupts deferral;
  if (html_) store(*html_, viewer::to_html(plan, annotations));
  if (svg_) store(*svg_, viewer::to_svg(plan, annotations));
  if (html_) html_->commit();
  if (svg_) svg_->commit();
}

}  // namespace inlay::cli
