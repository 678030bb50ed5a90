declare module 'lucide-react/dist/esm/icons/*' {
  const icon: import('lucide-react').LucideIcon;
  export default icon;
}
