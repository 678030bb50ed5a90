// The mutations with which sheets and imports declare things in bulk. They leave out the effect, which nobody is shown.
export const DECLARE_TAGS = `mutation DeclareTags($assets: [AssetRef!]!, $names: [String!]!, $reason: String, $dryRun: Boolean) {
  result: tagsAdd(assets: $assets, tags: $names, reason: $reason, dryRun: $dryRun) { errors { message } } }`;
export const DECLARE_OWNERS = `mutation DeclareOwners($assets: [AssetRef!]!, $names: [String!]!, $role: OwnerRole, $reason: String, $dryRun: Boolean) {
  result: ownersAdd(assets: $assets, owners: $names, role: $role, reason: $reason, dryRun: $dryRun) { errors { message } } }`;
export const DESCRIBE = `mutation Describe($asset: AssetRef!, $description: String, $reason: String, $dryRun: Boolean) {
  result: descriptionSet(asset: $asset, description: $description, reason: $reason, dryRun: $dryRun) { errors { message } } }`;
