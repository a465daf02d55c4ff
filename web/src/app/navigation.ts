import { useData } from "../api/cache";
import { NavigationDocument, type NavigationQuery } from "../api/generated/graphql";

/** What every screen shows: the inbox's count, the factories and a restore. It is undefined until it has loaded. */
export function useNavigation(): NavigationQuery | undefined {
  return useData(NavigationDocument, {}, { refetchOnMount: false }).data;
}

export function useFactoryNames(): string[] | undefined {
  return useNavigation()?.factories.nodes.map(({ name }) => name);
}
