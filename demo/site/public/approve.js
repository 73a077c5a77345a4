import { onSubmit } from './form.js';

onSubmit((_, { submitter }) => {
  opener?.postMessage(submitter.value, location.origin);
  close();
});
